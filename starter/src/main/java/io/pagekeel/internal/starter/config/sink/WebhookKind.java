package io.pagekeel.internal.starter.config.sink;

import static java.util.stream.Collectors.toSet;

import com.standardwebhooks.Webhook;
import io.pagekeel.internal.activities.engine.sink.Courier;
import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.engine.source.ReadSettings;
import io.pagekeel.internal.activities.engine.template.BodyTemplate;
import io.pagekeel.internal.activities.engine.template.UrlTemplate;
import io.pagekeel.internal.activities.files.outbox.DeliveryUnit;
import io.pagekeel.internal.activities.files.outbox.OutboxSink;
import io.pagekeel.internal.activities.files.outbox.Pacer;
import io.pagekeel.internal.activities.files.outbox.RequestTemplate;
import io.pagekeel.internal.activities.files.outbox.RequestTemplate.Method;
import io.pagekeel.internal.activities.files.outbox.SendRate;
import io.pagekeel.internal.activities.files.outbox.StatusRules;
import io.pagekeel.internal.activities.files.outbox.WebhookCourier;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.config.setting.ValueShape;
import io.pagekeel.internal.starter.config.setting.WebConfig;
import io.pagekeel.internal.starter.wiring.LedgerSpec;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.starter.wiring.SinkSpec;
import io.pagekeel.internal.web.Web;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code to: {webhook: URL}}: a request for each page, or for each row. */
final class WebhookKind extends OutboxKind {
  /** A segment of a path that is this long may be a token, as those of chat services are. */
  private static final int SHORTEST_TOKEN = 16;

  record Spec(
      LedgerSpec.InStore outbox,
      Function<Resources, Courier> courier,
      DeliveryUnit per,
      SendRate rate)
      implements SinkSpec {
    @Override
    public Sink open(Resources resources, RejectPolicy rejects) {
      return new OutboxSink(outbox.open(resources), courier.apply(resources), per, rejects, rate);
    }

    @Override
    public SinkSpec pacedBy(ReadSettings settings) {
      return new Spec(outbox, courier, per, new SendRate(settings, Pacer.Time.SYSTEM));
    }
  }

  @Override
  public String key() {
    return "webhook";
  }

  @Override
  public Section otherKeys() {
    return Section.of("secret", "headers", "timeout", "ca", "proxy", "body", "rejected")
        .with("method", new ValueShape.Value(Stream.of(Method.values()).map(Method::name).toList()))
        .with("per", ValueShape.choice(DeliveryUnit.class));
  }

  @Override
  public SinkSpec read(JobEntry job) {
    Setting to = job.to();
    RequestTemplate template = template(job);
    URI sample = WebConfig.url(to.get("webhook"), text -> template.url().sample());
    Web.Settings receiver = WebConfig.read(to, sample);
    Webhook signer = to.get("secret").optional(WebhookCourier::signer).orElse(null);
    StatusRules statuses = statuses(to.get("rejected"));
    List<String> secrets = secrets(to, sample);
    return new Spec(
        ledger(job),
        resources ->
            new WebhookCourier(
                resources.web(receiver), signer, template, statuses, secrets, Set.of()),
        per(job),
        SendRate.UNLIMITED);
  }

  private static RequestTemplate template(JobEntry job) {
    Setting to = job.to();
    Setting body = to.get("body");
    RequestTemplate template =
        new RequestTemplate(
            method(to),
            to.get("webhook").as(UrlTemplate::parse),
            body.isSet() ? body.asTemplate(BodyTemplate::new) : null);
    if (template.ignoresRows()) {
      throw (body.isSet() ? body : to.get("method"))
          .error(
              "would make the same request for every row",
              "Name the row with a placeholder, such as {id}, in the URL or in \"body\".");
    }
    if (isShapedByRow(to) && per(job) == DeliveryUnit.PAGE) {
      throw to.get("per")
          .error(
              "is page, but a placeholder stands for a value of one row",
              "Write \"per: row\", or remove it.");
    }
    return template;
  }

  private static Method method(Setting to) {
    return to.get("method").as(Parsers.oneOf(Method.class), Method.POST);
  }

  private static StatusRules statuses(Setting rejected) {
    if (!rejected.isSet()) {
      return StatusRules.USUAL;
    }
    return new StatusRules(
        rejected.items().stream().map(item -> item.as(StatusRules::status)).collect(toSet()));
  }

  /** What may be a credential, and must not be kept if a reply repeats it. */
  private static List<String> secrets(Setting to, URI url) {
    List<String> secrets = new ArrayList<>(to.variableValues());
    secrets.add(to.get("secret").textSoFar().strip().replaceFirst("^whsec_", ""));
    Stream.of(url.getRawPath().split("/", -1))
        .filter(segment -> segment.length() >= SHORTEST_TOKEN)
        .forEach(secrets::add);
    return secrets;
  }

  private static boolean isShapedByRow(Setting to) {
    return to.get("body").isSet() || UrlTemplate.hasPlaceholder(to.get("webhook").textSoFar());
  }

  private static DeliveryUnit per(JobEntry job) {
    DeliveryUnit usual = isShapedByRow(job.to()) ? DeliveryUnit.ROW : DeliveryUnit.PAGE;
    return job.to().get("per").as(Parsers.oneOf(DeliveryUnit.class), usual);
  }

  @Override
  public boolean setsRowsAside(JobEntry job) {
    return per(job) == DeliveryUnit.ROW;
  }

  /**
   * Each lane gets at least one row in a second, and a request holds no more than a lane's share.
   */
  @Override
  public ReadSettings withinRate(JobEntry job, ReadSettings settings) {
    int rate = settings.maxRowsPerSecond();
    if (rate == 0) {
      return settings;
    }
    int lanes = Math.min(settings.lanes(), rate);
    boolean keepsPages = per(job) == DeliveryUnit.ROW || job.get("page_size").isSet();
    int pageSize = keepsPages ? settings.pageSize() : Math.min(settings.pageSize(), rate / lanes);
    return new ReadSettings(pageSize, lanes, settings.minRangeRows(), rate);
  }

  @Override
  public void define(JobEntry job, JobDefinition definition) {
    definition.addValues("its sink", job.to(), "per");
    definition.addUrl("the address of its webhook", job.to().get("webhook"));
    definition.add("its webhook's method", () -> method(job.to()).name());
    definition.addValues("its webhook's body", job.to(), "body");
    definition.addValues("its webhook's rejected statuses", job.to(), "rejected");
  }
}
