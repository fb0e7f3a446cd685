package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import picocli.CommandLine.Option;

/** The flag of the commands that have no dataset in which to set {@code row_security}. */
final class RowSecurityOption {
  @Option(
      names = "--accept-row-security",
      description =
          "Copy only the rows that row-level security shows to the source's role. Default: refuse"
              + " such a table.")
  boolean accept;

  /** The value of the key {@code row_security}. */
  DatasetSpec.RowSecurity value() {
    return accept ? DatasetSpec.RowSecurity.ACCEPT : DatasetSpec.RowSecurity.REFUSE;
  }
}
