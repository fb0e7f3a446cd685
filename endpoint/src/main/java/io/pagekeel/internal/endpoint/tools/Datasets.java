package io.pagekeel.internal.endpoint.tools;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.dataset.ServedDataset;
import io.pagekeel.internal.endpoint.directory.DatasetEntry;
import io.pagekeel.internal.endpoint.directory.SingleDatasets;
import io.pagekeel.internal.endpoint.group.ServedGroup;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.page.Pager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds datasets by name. To a client that may not read it, a dataset does not exist. */
public record Datasets(
    Map<String, Pager> pagers, List<SingleDatasets> singles, List<ServedGroup> groups) {

  /**
   * A dataset is left out while it does not fit its table, or its database fails. If that leaves
   * none, the database's failure is thrown.
   */
  List<DatasetEntry> readableBy(Identity caller) {
    List<Supplier<List<DatasetEntry>>> parts = new ArrayList<>();
    singles.forEach(ofOneDatabase -> parts.add(() -> ofOneDatabase.readableBy(caller)));
    groups(caller).forEach(group -> parts.add(group::entries));
    List<DatasetEntry> readable = new ArrayList<>();
    PagekeelException failure = null;
    for (Supplier<List<DatasetEntry>> part : parts) {
      try {
        readable.addAll(part.get());
      } catch (PagekeelException e) {
        failure = e;
      }
    }
    if (readable.isEmpty() && failure != null) {
      throw failure;
    }
    return readable;
  }

  /** Throws the reason if the caller may read a dataset of that name, and it cannot be served. */
  void refuseIfBroken(Identity caller, String name) {
    readablePagers(caller)
        .map(Pager::dataset)
        .filter(dataset -> dataset.spec().name().equals(name))
        .forEach(ServedDataset::current);
  }

  /**
   * The dataset of that name, if it is no group and the caller may read it. Empty too while it does
   * not fit its table.
   */
  public Optional<Dataset> single(Identity caller, String name) {
    return singles.stream()
        .flatMap(ofOneDatabase -> ofOneDatabase.named(name).stream())
        .filter(dataset -> dataset.spec().access().allows(caller))
        .findAny();
  }

  public Optional<ServedGroup> group(Identity caller, String name) {
    return groups(caller).stream().filter(group -> group.spec().name().equals(name)).findAny();
  }

  public Pager pager(Identity caller, String name) {
    Pager pager = pagers.get(name);
    if (pager != null && pager.dataset().spec().access().allows(caller)) {
      return pager;
    }
    if (group(caller, name).isPresent()) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "dataset " + Json.write(name) + " is a group of tables, and cannot be read as one",
          "Give its job a \"database\" or a \"schema\" under \"to\", and no \"table\". Or put"
              + " {table} in its file's name.");
    }
    return groups(caller).stream()
        .filter(group -> group.spec().mayHave(name))
        .flatMap(group -> group.member(name).stream())
        .findFirst()
        .orElseThrow(() -> unknown(caller, name));
  }

  private PagekeelException unknown(Identity caller, String name) {
    List<String> known =
        Stream.concat(
                readablePagers(caller).map(pager -> pager.dataset().spec().name()),
                groups(caller).stream().map(group -> group.spec().name()))
            .toList();
    return unknown(name, known);
  }

  static PagekeelException unknown(String name, List<String> known) {
    return ErrorCode.INVALID_ARGUMENT.error(
        "the endpoint has no dataset " + Json.write(name) + " for this client",
        Suggestions.suggest(name, known));
  }

  private Stream<Pager> readablePagers(Identity caller) {
    return pagers.values().stream().filter(pager -> pager.dataset().spec().access().allows(caller));
  }

  private List<ServedGroup> groups(Identity caller) {
    return groups.stream().filter(group -> group.spec().allows(caller)).toList();
  }
}
