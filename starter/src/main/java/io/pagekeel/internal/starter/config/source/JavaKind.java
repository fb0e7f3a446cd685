package io.pagekeel.internal.starter.config.source;

import io.pagekeel.internal.activities.apis.listing.Lister;
import io.pagekeel.internal.starter.config.job.JobDefinition;
import io.pagekeel.internal.starter.config.job.JobEntry;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Section;
import io.pagekeel.internal.starter.config.setting.Setting;
import io.pagekeel.internal.starter.wiring.Resources;

/** {@code from: {java: NAME}}: a listing that a team's own worker has registered. */
final class JavaKind extends ListingKind {
  record Registered(String name) implements ListerSpec {
    @Override
    public Lister open(Resources resources) {
      return resources.extensions().source(name);
    }
  }

  @Override
  public String key() {
    return "java";
  }

  @Override
  Section ownKeys() {
    return Section.of("relist");
  }

  @Override
  ListerSpec lister(Setting from, RequestArguments arguments) {
    return new Registered(from.get("java").text());
  }

  @Override
  boolean resumesAfterKey(Setting from) {
    return from.get("after").as(Parsers::flag, false);
  }

  @Override
  public void define(JobEntry job, JobDefinition definition) {
    defineBy(job, definition, "java");
  }
}
