package io.pagekeel.internal.starter.config.setting;

import io.pagekeel.internal.web.Proxies;
import io.pagekeel.internal.web.Urls;
import io.pagekeel.internal.web.Web;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The keys that say how someone else's server is called. */
public final class WebConfig {
  private static final long USUAL_RESPONSE_BYTES = 16 << 20;
  private static final long MAX_RESPONSE_BYTES = 256 << 20;

  private WebConfig() {}

  public static Web.Settings read(Setting section, String urlKey) {
    return read(section, url(section.get(urlKey)));
  }

  /** Takes the server's URL in place of any in {@code section}. */
  public static Web.Settings read(Setting section, URI url) {
    return read(section, url, Duration.ofMinutes(1));
  }

  public static Web.Settings read(Setting section, URI url, Duration usualTimeout) {
    Map<String, String> headers = new LinkedHashMap<>();
    section
        .get("headers")
        .entries()
        .forEach((name, value) -> headers.put(name, header(name, value)));
    long maxBytes = section.get("max_response").as(Parsers::bytes, USUAL_RESPONSE_BYTES);
    if (maxBytes > MAX_RESPONSE_BYTES) {
      throw section.get("max_response").error("is above 256MiB", "Ask for fewer items on a page.");
    }

    return new Web.Settings(
        url,
        headers,
        section.get("timeout").as(Parsers::duration, usualTimeout),
        (int) maxBytes,
        authority(section),
        proxies(section));
  }

  private static String header(String name, Setting value) {
    boolean isName =
        name.matches("[\\w.-]+") && !name.matches("(?i)content-length|transfer-encoding");
    String text = value.text().strip();
    if (!isName || !text.matches("[ -~]*")) {
      throw value.error(
          "cannot be sent as a header",
          "Use printable ASCII on one line, and leave the length to Pagekeel.");
    }
    return text;
  }

  public static URI url(Setting setting) {
    return url(setting, UnaryOperator.identity());
  }

  /** Reads a URL, after applying the given function to its text. */
  public static URI url(Setting setting, UnaryOperator<String> preparing) {
    URI url = setting.as(text -> Parsers.httpUrl(preparing.apply(text)));
    if (Urls.login(url).isPresent()) {
      throw setting.error(
          "holds a user and password", "Send them in an Authorization header, under \"headers\".");
    }
    return url;
  }

  public static @Nullable Path authority(Setting section) {
    return section.get("ca").isSet() ? section.get("ca").path() : null;
  }

  public static Proxies proxies(Setting section) {
    Setting proxy = section.get("proxy");
    if (!proxy.isSet()) {
      return Proxies.of(section.variables());
    }
    // The value is not repeated, because it may be a proxy's URL with its password.
    if (!proxy.text().strip().equalsIgnoreCase("none")) {
      throw proxy.error(
          "takes only the value none", "Name a proxy in the variable HTTPS_PROXY or HTTP_PROXY.");
    }
    return Proxies.NONE;
  }
}
