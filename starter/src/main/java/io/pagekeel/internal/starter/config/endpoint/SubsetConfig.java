package io.pagekeel.internal.starter.config.endpoint;

import io.pagekeel.internal.contract.Mask;
import io.pagekeel.internal.contract.NamePattern;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.endpoint.dataset.DatasetSpec;
import io.pagekeel.internal.endpoint.dataset.Masking;
import io.pagekeel.internal.endpoint.group.GroupRules;
import io.pagekeel.internal.postgres.keyset.Expression;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.starter.config.setting.Setting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A dataset's {@code where}, {@code exclude} and {@code mask}. */
final class SubsetConfig {
  private SubsetConfig() {}

  static DatasetSpec.Subset ofTable(Setting dataset, Masking secret) {
    Map<String, Mask> masks = new LinkedHashMap<>();
    dataset.get("mask").entries().forEach((column, mask) -> masks.put(column, mask(mask)));
    return new DatasetSpec.Subset(
        dataset.get("where").optional(Expression::parse).orElse(null),
        dataset.get("exclude").names(),
        secret.of(masks));
  }

  static GroupRules ofGroup(Setting dataset) {
    Setting where = dataset.get("where");
    if (where.isSet() && !where.isMapping()) {
      throw where.error(
          "of a group must name its tables", "Write it as {orders: \"status = 'paid'\"}.");
    }
    Map<NamePattern, Expression> conditions = new LinkedHashMap<>();
    where
        .entries()
        .forEach(
            (table, condition) ->
                conditions.put(
                    pattern(condition, table, NamePattern::ofTables),
                    condition.as(Expression::parse)));
    Map<NamePattern, Mask> masks = new LinkedHashMap<>();
    dataset
        .get("mask")
        .entries()
        .forEach(
            (column, mask) -> masks.put(pattern(mask, column, NamePattern::ofColumns), mask(mask)));
    return new GroupRules(columnPatterns(dataset.get("exclude")), masks, conditions);
  }

  private static NamePattern pattern(
      Setting entry, String key, Function<String, NamePattern> parser) {
    try {
      return parser.apply(key);
    } catch (PagekeelException e) {
      throw entry.command().isPresent()
          ? e
          : entry.error("is wrong: " + e.getMessage(), e.nextStep());
    }
  }

  /** YAML reads the mask {@code null} as no value. */
  private static Mask mask(Setting mask) {
    if (mask.isMapping()) {
      return Mask.constant(mask.get("value").text());
    }
    return mask.as(Mask::parse, new Mask(Mask.Kind.NULL, null));
  }

  private static List<NamePattern> columnPatterns(Setting list) {
    return list.items().stream()
        .flatMap(item -> item.as(Parsers::columnPatterns).stream())
        .toList();
  }
}
