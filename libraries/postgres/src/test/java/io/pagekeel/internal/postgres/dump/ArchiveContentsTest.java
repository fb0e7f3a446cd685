package io.pagekeel.internal.postgres.dump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pagekeel.internal.contract.PagekeelException;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ArchiveContentsTest {
  /** Format 1.15 with integers of four bytes, up to the database's name. */
  private static final String HEADER = "PGDMP\1\17\0\4\10\1\0" + "\0".repeat(35);

  static Stream<String> damagedArchives() {
    String hugeLength = "\0\377\377\377\177";
    return Stream.of("", "PGD", HEADER, HEADER + hugeLength);
  }

  @ParameterizedTest
  @MethodSource("damagedArchives")
  void aDamagedArchiveIsRefusedWithItsCause(String archive) {
    assertThatThrownBy(() -> ArchiveContents.read(archive.getBytes(ISO_8859_1)))
        .isInstanceOf(PagekeelException.class)
        .hasMessageContaining("cut short or garbled");
  }
}
