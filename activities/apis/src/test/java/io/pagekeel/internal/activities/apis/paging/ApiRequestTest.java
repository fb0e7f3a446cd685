package io.pagekeel.internal.activities.apis.paging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApiRequestTest {
  private static ApiRequest to(String url) {
    return new ApiRequest(URI.create(url), null);
  }

  /** A server or a proxy that decodes the path would resolve these. */
  @ParameterizedTest
  @ValueSource(strings = {"../admin", "a/../../b", "a\\..", "%2e%2e/admin"})
  void aParentsIdCannotClimbThePath(String id) {
    assertThatThrownBy(() -> to("https://api.example/orders/%7Bid%7D/lines").ofParent(id))
        .hasMessageContaining("cannot stand in a URL");
    assertThat(to("https://api.example/lines?order=%7Bid%7D").ofParent(id).query())
        .containsEntry("order", id);
  }
}
