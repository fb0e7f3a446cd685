package io.pagekeel.internal.activities.files.format;

import static java.util.Objects.requireNonNullElse;

import io.pagekeel.internal.contract.Plan;
import io.pagekeel.internal.contract.RowGroupFacts;
import io.pagekeel.internal.parquet.ParquetFooter;
import io.pagekeel.internal.storage.Content;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The footer of a Parquet file. */
public record ParquetFileFooter(ParquetFooter footer) implements FileFooter {
  static FileFooter of(Plan plan) throws IOException {
    return new ParquetFileFooter(
        new ParquetFooter(requireNonNullElse(plan.parquet(), List.of()), List.of()));
  }

  @Override
  public void add(@Nullable RowGroupFacts rowGroup, long offset) throws IOException {
    if (rowGroup != null) {
      footer.add(rowGroup, offset);
    }
  }

  @Override
  public Content content() {
    return footer.content();
  }

  @Override
  public void close() throws IOException {
    footer.close();
  }
}
