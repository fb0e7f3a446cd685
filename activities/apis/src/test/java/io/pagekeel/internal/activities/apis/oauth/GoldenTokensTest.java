package io.pagekeel.internal.activities.apis.oauth;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.storage.FolderStore;
import io.pagekeel.internal.testing.Project;
import io.pagekeel.internal.web.RefreshTokens;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** For a new version of the file, record a folder with {@code -Dgolden.record=tokens-N}. */
class GoldenTokensTest {
  private static final TokenFile.State STATE =
      new TokenFile.State("second", new RefreshTokens.Tokens("access", "second", 5), "purpose", 7);

  private static TokenFile in(String folder) {
    return new TokenFile(new FolderStore(Project.GOLDEN.resolve(folder)), "first");
  }

  @Test
  @EnabledIfSystemProperty(named = "golden.record", matches = ".+")
  void record() throws IOException {
    TokenFile file = in(System.getProperty("golden.record"));

    assertThat(file.write(file.read(), STATE)).isTrue();
  }

  @Test
  void aRotatedTokenIsFoundByTheFirstOne() throws IOException {
    assertThat(in("tokens-1").read().state()).isEqualTo(STATE);
  }
}
