package io.pagekeel.internal.endpoint.tools;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.pagekeel.internal.contract.BulkTools;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Scope;
import io.pagekeel.internal.contract.Span;
import io.pagekeel.internal.contract.Tracing;
import io.pagekeel.internal.endpoint.identity.Identity;
import java.time.Clock;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Counts and reports each call, and tells a retry from a new operation. */
public final class Audit {
  private static final int MAX_NAME_LENGTH = 255;
  private static final int REMEMBERED_CALLS = 50_000;

  private final Consumer<AuditEntry> log;
  private final Clock clock;
  private final Set<String> recent = new LinkedHashSet<>();

  private final AdmissionControl admission;

  public Audit(Consumer<AuditEntry> log, Clock clock, AdmissionControl admission) {
    this.log = log;
    this.clock = clock;
    this.admission = admission;
  }

  /** The same tools, reported. Whatever a known tool throws becomes a coded error result. */
  public Tools around(Tools tools) {
    return new Tools() {
      @Override
      public String instructions() {
        return tools.instructions();
      }

      @Override
      public List<ToolDefinition> list(RequestContext context) {
        admission.count(context.caller());
        return tools.list(context);
      }

      @Override
      public ToolResult call(Call call) {
        try (Span span = CallSpan.start(call)) {
          return Tracing.within(span, () -> record(call, tools, span));
        }
      }
    };
  }

  /** Reports a request that never got as far as a tool. */
  public void refused(ErrorCode code, @Nullable String traceparent) {
    log.accept(
        new AuditEntry(
            AuditEntry.VERSION,
            clock.instant().toString(),
            null,
            null,
            null,
            null,
            null,
            null,
            Call.traceId(traceparent),
            null,
            false,
            code.wireName(),
            0,
            0,
            null,
            null));
  }

  /** Reports a request for a file, under the name of the client that was given the link to it. */
  public void download(Identity owner, String job, String outcome, @Nullable String traceparent) {
    log.accept(
        new AuditEntry(
            AuditEntry.VERSION,
            clock.instant().toString(),
            owner.client(),
            owner.tenant(),
            owner.environment(),
            "download",
            null,
            null,
            Call.traceId(traceparent),
            null,
            false,
            outcome,
            0,
            0,
            job,
            null));
  }

  private ToolResult record(Call call, Tools tools, Span span) {
    long start = System.nanoTime();
    boolean retry = isRetry(call);
    ToolResult result;
    String outcome = "ok";
    UnknownToolException unknown = null;
    try {
      if (call.requestKey() != null && call.requestKey().length() > MAX_NAME_LENGTH) {
        throw Arguments.wrong(BulkTools.REQUEST_KEY, "at most " + MAX_NAME_LENGTH + " characters");
      }
      admission.count(call.caller());
      result = tools.call(call);
    } catch (UnknownToolException e) {
      unknown = e;
      result = ToolResult.of(Map.of());
      outcome = ErrorCode.INVALID_ARGUMENT.wireName();
    } catch (RuntimeException | OutOfMemoryError e) {
      LoggerFactory.getLogger(Audit.class).debug("call failed", e);
      PagekeelException failure = PagekeelException.from(e);
      result = ToolResult.error(failure);
      outcome = failure.code().wireName();
    }
    JsonNode fields = requireNonNullElse(result.structured(), NullNode.instance);
    Identity caller = call.caller();
    AuditSubject subject = call.subject();
    Scope scope = subject.scope;
    AuditEntry entry =
        new AuditEntry(
            AuditEntry.VERSION,
            clock.instant().toString(),
            caller.client(),
            caller.tenant(),
            caller.environment(),
            cut(call.tool()),
            scope == null ? null : scope.dataset(),
            scope == null ? null : scope.hash(),
            call.traceId(),
            call.requestKey() == null ? null : cut(call.requestKey()),
            retry,
            outcome,
            rowsSent(result, fields),
            TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start),
            subject.job,
            subject.arguments);
    CallSpan.describe(span, entry);
    log.accept(entry);
    if (unknown != null) {
      throw unknown;
    }
    return result;
  }

  /** The rows in the reply. An unchanged page states its count, and sends none. */
  private static int rowsSent(ToolResult result, JsonNode fields) {
    boolean isUnchanged = fields.path("items_bytes").asInt() > 0 && !result.rows().hasRemaining();
    return isUnchanged ? 0 : fields.path("count").asInt();
  }

  private boolean isRetry(Call call) {
    String token =
        call.requestKey() != null ? call.requestKey() : call.arguments().path("cursor").textValue();
    if (token == null) {
      return false;
    }
    String id = Digests.id(call.caller(), call.tool(), token);
    synchronized (recent) {
      if (recent.size() == REMEMBERED_CALLS) {
        recent.remove(recent.iterator().next());
      }
      return !recent.add(id);
    }
  }

  private static String cut(String text) {
    return text.substring(0, Math.min(text.length(), MAX_NAME_LENGTH));
  }
}
