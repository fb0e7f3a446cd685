package io.pagekeel.internal.activities.tables.fullschema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.activities.tables.write.TableDefinition;
import io.pagekeel.internal.contract.Schema;
import io.pagekeel.internal.postgres.database.Sql;
import java.util.Optional;

/**
 * From PostgreSQL 18, NOT NULL is a constraint with a name. Each gets the source's, or the usual
 * one if the source is older. One that PostgreSQL will not rename works all the same.
 */
record NotNullNames(TargetSchema target) {

  void run() {
    for (Schema.Table wanted : target.source.definitions.schema().tables()) {
      target.definitions().table(wanted.name()).ifPresent(present -> rename(wanted, present));
    }
  }

  private void rename(Schema.Table wanted, Schema.Table present) {
    String table = target.source.definitions.definition(wanted).name();
    for (Schema.Column own : present.columns()) {
      Optional<Schema.Column> column = wanted.column(own.name()).filter(Schema.Column::required);
      if (own.notNullConstraint().isEmpty() || own.inherited() || column.isEmpty()) {
        continue;
      }
      String given = column.get().notNullConstraint();
      String name = given.isEmpty() ? table + "_" + own.name() + "_not_null" : given;
      if (!name.equals(own.notNullConstraint())
          && name.getBytes(UTF_8).length <= TableDefinition.MAX_NAME_BYTES) {
        String statement =
            "ALTER TABLE %s RENAME CONSTRAINT %s TO %s"
                .formatted(
                    present.name(), Sql.identifier(own.notNullConstraint()), Sql.identifier(name));
        target.refusalOf(connection -> Sql.runScript(connection, statement));
      }
    }
  }
}
