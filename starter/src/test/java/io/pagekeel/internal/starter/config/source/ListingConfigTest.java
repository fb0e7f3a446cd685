package io.pagekeel.internal.starter.config.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonPointer;
import io.pagekeel.internal.activities.apis.listing.ApiConventions;
import io.pagekeel.internal.activities.apis.listing.Listing;
import io.pagekeel.internal.activities.apis.listing.TotalLocation;
import io.pagekeel.internal.activities.apis.paging.LinkPaging;
import io.pagekeel.internal.activities.apis.paging.NumberPaging;
import io.pagekeel.internal.starter.fixture.Workspace;
import io.pagekeel.internal.web.Web;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each key of a job on an API reaches the code that reads the API. */
class ListingConfigTest {
  @TempDir private Path folder;

  private ListingKind.Spec read(String from) {
    Workspace user = new Workspace(folder);
    user.job(
        "http: \"http://127.0.0.1:1/\", items: /data, id: /id, " + from, "to: {file: out.jsonl}");
    return (ListingKind.Spec) user.config().jobs().spec("job").from();
  }

  private static HttpKind.Api api(ListingKind.Spec spec) {
    return (HttpKind.Api) spec.listing().lister();
  }

  private static JsonPointer at(String pointer) {
    return JsonPointer.compile(pointer);
  }

  @Test
  void theKeysThatSayHowRepliesAreRead() {
    ListingKind.Spec spec =
        read(
            """
            next: {page: page}, has_more: /more, total: /total, until_empty: true, single_use: true, after: after,
                expired: [{status: 400, contains: old}, {status: 410}], errors: /fault, ignore_hints: true, relist: false\
            """);

    assertThat(api(spec).conventions())
        .isEqualTo(
            new ApiConventions(
                at("/data"),
                new NumberPaging("page", null),
                at("/more"),
                new TotalLocation(at("/total"), null),
                null,
                /* untilEmpty= */ true,
                /* singleUse= */ true,
                "after",
                List.of(
                    new ApiConventions.ExpirySign(400, "old"),
                    new ApiConventions.ExpirySign(410, null)),
                at("/fault"),
                /* ignoreHints= */ true));
    assertThat(spec.listing().relist()).isEqualTo(Listing.Relist.NEVER);
    assertThat(spec.listing().singleUse()).isTrue();
    assertThat(spec.listing().afterValue()).isEqualTo(at("/id"));
  }

  @Test
  void byDefaultEveryCheckIsOn() {
    ListingKind.Spec spec = read("next: {link: true}");

    assertThat(api(spec).conventions())
        .isEqualTo(
            new ApiConventions(
                at("/data"),
                new LinkPaging(),
                null,
                null,
                null,
                /* untilEmpty= */ false,
                /* singleUse= */ false,
                null,
                List.of(),
                null,
                /* ignoreHints= */ false));
    assertThat(spec.listing().relist()).isEqualTo(Listing.Relist.IF_IN_DOUBT);
  }

  @Test
  void theKeysThatSayHowItIsCalled() {
    ListingKind.Spec spec =
        read(
            """
            next: {link: true}, timeout: 200ms, max_response: 1kB, max_requests_per_second: 5, body: {limit: 50},
                oauth: {token_url: "http://127.0.0.1:1/token", client_id: me, client_secret: "s&cret"}\
            """);

    Web.Settings server = api(spec).server();
    assertThat(server.timeout()).hasMillis(200);
    assertThat(server.maxBytes()).isEqualTo(1000);
    assertThat(server.oauth().secret()).isEqualTo("s&cret");
    assertThat(spec.interval()).hasMillis(200);
    assertThat(api(spec).body()).hasToString("{\"limit\":50}");
  }
}
