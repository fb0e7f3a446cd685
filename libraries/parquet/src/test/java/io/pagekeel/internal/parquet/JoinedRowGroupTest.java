package io.pagekeel.internal.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.pagekeel.internal.contract.ParquetColumn;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JoinedRowGroupTest {
  /** Pages are divided by a bar, values by a space, and a dash is NULL. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "integer; 5 7 | -300 | - | 256",
        "bigint; 1 | -4294967296 9 | 4294967296",
        "real; 0 | -1.5 | 2.5 -",
        "double; -0 | 0",
        "double; -2 | -1024.5 | -0.5",
        "double; 1 | NaN | 2",
        "boolean; t | - | f",
        "text; z | é | a -",
        "text; - | - -",
        "text; b | LONG | a",
        "date; 2026-01-01 | 1969-12-31",
        "decimal(5,2); 1.50 | -2.25",
        "decimal(38,18); 1 | -1 | 100.25 | -0.5",
        "uuid; ffffffff-0000-4000-8000-0123456789ab | 0fffffff-0000-4000-8000-0123456789ab",
        "integer[]; {1,2} | - | {}"
      })
  void itsStatisticsAreThoseOfOnePageWithAllTheRows(String type, String pages) throws IOException {
    List<ParquetColumn> columns = List.of(new ParquetColumn("value", type, ""));
    JoinedRowGroup joined = new JoinedRowGroup(columns);
    for (String values : Splitter.on(" | ").split(pages)) {
      RowGroupWriter.Encoded page = encode(columns, values);
      joined.add(page.facts(), page.bytes().remaining());
    }

    RowGroup found = RowGroupBytes.parse(joined.facts().metadata());
    RowGroup wanted =
        RowGroupBytes.parse(encode(columns, pages.replace(" | ", " ")).facts().metadata());
    assertThat(found.getNum_rows()).isEqualTo(wanted.getNum_rows());
    assertThat(chunk(found).getNum_values()).isEqualTo(chunk(wanted).getNum_values());
    assertThat(chunk(found).getStatistics()).isEqualTo(chunk(wanted).getStatistics());
  }

  @Test
  void aPageWithOtherBytesThanItsColumnsIsRefused() {
    List<ParquetColumn> columns = List.of(new ParquetColumn("value", "text", ""));
    RowGroupWriter.Encoded page = encode(columns, "a");

    assertThatThrownBy(
            () -> new JoinedRowGroup(columns).add(page.facts(), page.bytes().remaining() + 1))
        .isInstanceOf(IOException.class);
  }

  private static ColumnMetaData chunk(RowGroup group) {
    return group.getColumns().get(0).getMeta_data();
  }

  private static RowGroupWriter.Encoded encode(List<ParquetColumn> columns, String values) {
    RowGroupWriter writer = new RowGroupWriter(columns);
    for (String value : Splitter.on(' ').split(values.replace("LONG", "z".repeat(200)))) {
      writer.addText(0, value.equals("-") ? null : value.getBytes(UTF_8));
      writer.endRow();
    }
    return writer.finish(byte[]::new);
  }
}
