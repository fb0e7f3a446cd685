package io.pagekeel.internal.starter.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretsTest {
  @TempDir Path home;

  @Test
  void gitIgnoresAllOfANewHomeFolder() {
    new Secrets(home).add("A", "1");
    new Secrets(home).add("B", "2");

    assertThat(home.resolve(".gitignore")).hasContent("*");
    assertThat(home.resolve("secrets.env")).hasContent("A=1\nB=2");
  }

  @Test
  void aProjectKeepsItsOwnRules() throws IOException {
    Files.writeString(home.resolve(".gitignore"), "target/");

    new Secrets(home).add("A", "1");
    new Secrets(home).add("B", "2");

    assertThat(home.resolve(".gitignore")).hasContent("target/\n/secrets.env\n/keys.json");
  }
}
