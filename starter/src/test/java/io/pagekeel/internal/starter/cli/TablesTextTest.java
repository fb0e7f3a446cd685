package io.pagekeel.internal.starter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.files.export.ExportFile;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.JobError;
import io.pagekeel.internal.workflows.JobId;
import io.pagekeel.internal.workflows.JobStatus;
import io.pagekeel.internal.workflows.TableMethod;
import io.pagekeel.internal.workflows.TableStatus;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class TablesTextTest {
  private static String headingsWhenEveryTableFailed(TableMethod method, String target) {
    TableStatus.Member member = new TableStatus.Member("public.orders", "orders", target);
    TableStatus failed =
        TableStatus.planned(member, List.of(method), null, List.of())
            .stoppedBy(JobError.of(ErrorCode.STORAGE_ERROR, "it cannot be written", "Try again."));
    JobStatus status = JobStatus.unopened(JobId.of("job")).with(List.of(failed));
    return new TablesText(status).table().lines().findFirst().orElseThrow().replaceAll(" +", " ");
  }

  @Test
  void anExportOrALakeHasTheHeadingsOfFilesAlthoughEveryTableFailed() {
    assertThat(headingsWhenEveryTableFailed(TableMethod.EXPORT, "out/public.orders.csv"))
        .isEqualTo("TABLE ROWS RESULT FILE");
  }

  @Test
  void anIncrementalExportHasTheHeadingsOfFilesAlthoughEveryTableFailed() {
    String file =
        ExportFile.of(Path.of("out"), "{table}-{time}.csv", ExportFile.Options.USUAL)
            .ofTable("public.orders")
            .toString();

    assertThat(headingsWhenEveryTableFailed(TableMethod.INCREMENTAL, file))
        .isEqualTo("TABLE ROWS RESULT FILE");
  }

  @Test
  void aJobIntoADatabaseHasTheHeadingsOfCopies() {
    for (TableMethod method : List.of(TableMethod.LOAD, TableMethod.INCREMENTAL)) {
      assertThat(headingsWhenEveryTableFailed(method, "public.orders"))
          .isEqualTo("TABLE METHOD ROWS RESULT LAST COMPARED");
    }
  }
}
