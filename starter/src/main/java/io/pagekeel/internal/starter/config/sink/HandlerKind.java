package io.pagekeel.internal.starter.config.sink;

import io.pagekeel.internal.activities.engine.sink.RejectPolicy;
import io.pagekeel.internal.activities.engine.sink.Sink;
import io.pagekeel.internal.activities.files.outbox.DeliveryUnit;
import io.pagekeel.internal.activities.files.outbox.OutboxSink;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.job.ParametersConfig;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.wiring.LedgerSpec;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.starter.wiring.SinkSpec;
import io.pagekeel.internal.workflows.JobId;

/** {@code to: {handler: NAME}}: a Java method in a team's own worker, called for each row. */
final class HandlerKind extends OutboxKind {
  record Spec(LedgerSpec.InStore outbox, String handler, JobId run, RowOwner owner)
      implements SinkSpec {
    @Override
    public Sink open(Resources resources, RejectPolicy rejects) {
      return new OutboxSink(
          outbox.open(resources),
          resources.extensions().handler(handler, run, owner),
          DeliveryUnit.ROW,
          rejects);
    }
  }

  @Override
  public String key() {
    return "handler";
  }

  @Override
  public Section otherKeys() {
    return Section.of();
  }

  @Override
  public SinkSpec read(JobEntry job) {
    return new Spec(
        ledger(job), job.to().get("handler").text(), job.id(), new ParametersConfig(job).owner());
  }

  @Override
  public void define(JobEntry job, JobDefinition definition) {
    definition.addValues("its sink", job.to(), "handler");
  }

  @Override
  public boolean setsRowsAside(JobEntry job) {
    return true;
  }
}
