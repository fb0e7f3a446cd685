package io.pagekeel.internal.activities.apis.paging;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonPointer;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.testing.Exports;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PagingTest {
  private static final ApiRequest FIRST =
      new ApiRequest(URI.create("http://my_api/list?size=2"), null);

  private static ApiRequest following(
      Paging paging, ApiRequest first, Map<String, String> headers, String body) {
    return paging.request(
        first,
        paging.next(
            first, new ApiResponse(headers, Exports.json(body), null, List.of(), null, null)));
  }

  @Test
  void aCursorGoesIntoTheQueryOrElseIntoTheBody() {
    ApiRequest post = new ApiRequest(FIRST.url(), Json.MAPPER.createObjectNode().put("query", "q"));
    Paging inQuery = new CursorPaging(JsonPointer.compile("/next"), "after", null, null);
    Paging inBody = new CursorPaging(JsonPointer.compile("/next"), "/variables/after", null, null);

    assertThat(following(inQuery, FIRST, Map.of(), "{\"next\": \"a&b\"}").url())
        .hasToString("http://my_api/list?size=2&after=a%26b");
    assertThat(following(inBody, post, Map.of(), "{\"next\": 7}").body())
        .hasToString("{\"query\":\"q\",\"variables\":{\"after\":7}}");
    assertThat(post.body().size()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "</p2>; rel=next",
        "</p1>; rel=\"prev\", </p2>; title=\"a, b\"; REL=\"last next\""
      })
  void theNextLinkIsFoundAmongOthers(String header) {
    assertThat(following(new LinkPaging(), FIRST, Map.of("link", header), "[]").url())
        .hasToString("http://my_api/p2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "</p1>; rel=\"prev\"", "</p2>; rel=\"next-archive\""})
  void withoutANextLinkThereIsNoCursor(String header) {
    ApiResponse reply =
        new ApiResponse(Map.of("link", header), Exports.json("[]"), null, List.of(), null, null);

    assertThat(new LinkPaging().next(FIRST, reply).isMissingNode()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"file:///keys.json", "http://me:secret@my_api/p2"})
  void aLinkToAnythingButAPlainHttpUrlIsRefusedUnquoted(String link) {
    Paging paging = new UrlPaging(JsonPointer.compile("/url"));

    assertFails(
            ErrorCode.BAD_REPLY,
            () -> following(paging, FIRST, Map.of(), Json.write(Map.of("url", link))))
        .doesNotContain(link);
  }
}
