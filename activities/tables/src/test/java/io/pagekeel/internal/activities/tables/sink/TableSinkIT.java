package io.pagekeel.internal.activities.tables.sink;

import static io.pagekeel.internal.testing.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.pagekeel.internal.activities.engine.fixture.SinkContract;
import io.pagekeel.internal.activities.engine.fixture.Stepper;
import io.pagekeel.internal.activities.engine.job.SingleJob;
import io.pagekeel.internal.activities.engine.ledger.Ledger;
import io.pagekeel.internal.activities.engine.ledger.RunnerLock;
import io.pagekeel.internal.activities.engine.sink.DeleteLimit;
import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.tables.ledger.TableLedger;
import io.pagekeel.internal.activities.tables.write.TargetTable;
import io.pagekeel.internal.activities.tables.write.WriteMode;
import io.pagekeel.internal.activities.tables.write.WritePolicy;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.postgres.connection.DatabaseUrl;
import io.pagekeel.internal.postgres.database.Database;
import io.pagekeel.internal.workflows.JobId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(WriteMode.class)
class TableSinkIT extends SinkContract {
  private static final List<String> LEDGER_TABLES =
      List.of(
          "pagekeel_ledger.jobs",
          "pagekeel_ledger.marks",
          "pagekeel_ledger.passes",
          "pagekeel_ledger.pages");

  @AutoClose
  private final Database target = Database.forWriting(DatabaseUrl.parse(db.url(), Map.of()));

  private final WriteMode write;

  TableSinkIT(WriteMode write) {
    this.write = write;
  }

  /** Without a key, nothing but the ledger keeps a row from being doubled. */
  @BeforeEach
  void givenTarget() {

    db.execute(
        "create table copy (id int"
            + (write == WriteMode.UPSERT ? " primary key" : "")
            + ", tenant text, note text)");
  }

  @Override
  protected Sink sink() {
    TargetTable table = new TargetTable(target, "copy");
    TableLedger ledger =
        new TableLedger(
            target, JobId.of("job"), table::name, new RunnerLock(folder.resolve("job.lock")));
    return new TableSink(
        table, ledger, write, WritePolicy.alone(RejectPolicy.NONE, DeleteLimit.NONE, false));
  }

  @Override
  protected List<String> delivered() {
    assertThat(db.column("select pass from pagekeel_ledger.pages")).isEmpty();
    return db.column("select id from copy order by id");
  }

  @Test
  void aFailoverJustAfterTheOpeningIsTriedAgain() {
    givenItems(3);
    open().copy(1);
    backUp();
    SingleJob job = failingOverAfter("open");

    assertFails(ErrorCode.UNAVAILABLE, () -> new Stepper(job, false)).contains("failover");

    open().copyAll().finish();
    assertThat(delivered()).isEqualTo(itemIds());
  }

  @Test
  void aFailoverJustAfterTheEndHasThePassOpenedAgain() {
    givenItems(3);
    Stepper run = new Stepper(failingOverAfter("finish"), false).copyAll();
    backUp();

    assertFails(ErrorCode.PASS_OUTDATED, run::finish).contains("failover");

    Stepper.runPass(job());
    assertThat(delivered()).isEqualTo(itemIds());
  }

  private void backUp() {
    for (int i = 0; i < LEDGER_TABLES.size(); i++) {
      db.execute("create table standby_" + i + " as table " + LEDGER_TABLES.get(i));
    }
  }

  private void failOver() {
    db.execute("truncate " + String.join(", ", LEDGER_TABLES) + " cascade");
    for (int i = 0; i < LEDGER_TABLES.size(); i++) {
      db.execute("insert into " + LEDGER_TABLES.get(i) + " table standby_" + i);
    }
  }

  /** The job, whose target fails over when this method of its sink or its ledger returns. */
  private SingleJob failingOverAfter(String step) {
    SingleJob job = job();
    Sink sink = failingOverAfter(step, Sink.class, (Sink) job.consumer());
    return new SingleJob(job.id(), job.source(), sink, job.pace(), null, job.definition());
  }

  private <T> T failingOverAfter(String step, Class<T> type, T real) {
    return Reflection.newProxy(
        type,
        (proxy, method, arguments) -> {
          Object result = method.invoke(real, arguments);
          if (method.getName().equals(step)) {
            failOver();
          }
          return result instanceof Ledger ledger
              ? failingOverAfter(step, Ledger.class, ledger)
              : result;
        });
  }
}
