package io.pagekeel.internal.activities.files.outbox;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.engine.template.BodyTemplate;
import io.pagekeel.internal.activities.engine.template.UrlTemplate;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.testing.Exports;
import io.pagekeel.internal.web.ExactJson;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestTemplateTest {
  private static final String HOST = "https://crm.example";

  private static RequestTemplate template(String url, String body) {
    return new RequestTemplate(
        RequestTemplate.Method.PUT,
        UrlTemplate.parse(HOST + url),
        body == null ? null : new BodyTemplate(ExactJson.read(body.getBytes(UTF_8)).orElseThrow()));
  }

  private static String url(String url, String row) {
    return template(url, null).fill(row, Set.of()).url().toString().substring(HOST.length());
  }

  private static String body(String body, String row) {
    return template("", body).fill(row, Set.of("doc")).body();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "12345678901234567890.1234567890123456789000",
        "1e400",
        "-0.0",
        "null",
        "true",
        "\"9.90\"",
        "{\"a\":[1.10,null]}",
        "\"{v}\"",
        "\"\\uD800\""
      })
  void aWholePlaceholderKeepsItsValue(String value) {
    assertThat(body("{\"x\":[\"{v}\",1.50]}", "{\"v\":" + value + "}"))
        .isEqualTo("{\"x\":[" + value + ",1.50]}");
  }

  @Test
  void aPlaceholderInALongerStringIsTextThatCannotBreakOut() {
    String row = Json.write(Map.of("v", "\",\"admin\":true,\"{n}\\\n$1", "n", 7, "o", List.of(1)));

    assertThat(Exports.json(body("{\"x\":\"{v} {n}{o}\"}", row)))
        .isEqualTo(Json.MAPPER.createObjectNode().put("x", "\",\"admin\":true,\"{n}\\\n$1 7[1]"));
    assertThat(body("[\"a{v}b\"]", "{\"v\":null}")).isEqualTo("[\"ab\"]");
  }

  @Test
  void aPointerReachesNestedMembersAndANameIsTakenWhole() {
    assertThat(
            body("[\"{/a/b/1}\",\"{a.b}\",\"{a/b}\"]", "{\"a\":{\"b\":[1,2]},\"a.b\":3,\"a/b\":4}"))
        .isEqualTo("[2,3,4]");
  }

  @Test
  void doubledBracesAreText() {
    assertThat(body("{\"{{k}}\":\"{{v}} {{{v}}}\"}", "{\"v\":1}"))
        .isEqualTo("{\"{k}\":\"{v} {1}\"}");
    assertThat(url("/{{v}}/{v}", "{\"v\":1}")).isEqualTo("/%7Bv%7D/1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{w}", "a {w}", "{/v/w}", "{/doc/w}"})
  void aMissingMemberIsNeitherNullNorText(String text) {
    assertFails(ErrorCode.ROW_REJECTED, () -> body("[\"" + text + "\"]", "{\"v\":1}"))
        .contains("no member");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"..\"",
        "\".\"",
        "\"\"",
        "\" \"",
        "\"/\"",
        "\"a/../b\"",
        "\"a\\\\b\"",
        "\"%2e\"",
        "\"%2E%2e\"",
        "\"%252e\"",
        "\"?\"",
        "\"a#b\"",
        "\"..;a\"",
        "\".. \"",
        "\"a\\r\\nb\"",
        "\"\\uD800\"",
        "null",
        "[1]",
        "{}"
      })
  void aValueThatCouldLeadElsewhereIsRefused(String value) {
    assertFails(ErrorCode.ROW_REJECTED, () -> url("/a/{v}/b", "{\"v\":" + value + "}"))
        .contains("{v} in the URL");
  }

  @Test
  void otherValuesAreEncoded() {
    assertThat(url("/{v};a?q={w}&r={v}", "{\"v\":\"é 5%+@:;.\",\"w\":\"../?#&a=%2e\"}"))
        .isEqualTo(
            "/%C3%A9%205%25%2B%40%3A%3B.;a?q=..%2F%3F%23%26a%3D%252e&r=%C3%A9%205%25%2B%40%3A%3B.");
    assertThat(url("?q={v}", "{\"v\":1.10}")).isEqualTo("?q=1.10");
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "\"\""})
  void aQueryNeverLacksItsValue(String value) {
    assertFails(ErrorCode.ROW_REJECTED, () -> url("/a?id={v}", "{\"v\":" + value + "}"));
  }

  @Test
  void aPlainPostKeepsTheIdentityOfRelease020() {
    String url = HOST + "/a%20b?c=d";

    assertThat(RequestTemplate.postTo(URI.create(url)).identity()).isEqualTo(Digests.id(url));
  }
}
