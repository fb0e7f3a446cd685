package io.pagekeel.internal.starter.jobtools;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.Suggestions;
import io.pagekeel.internal.endpoint.dataset.Dataset;
import io.pagekeel.internal.endpoint.identity.Identity;
import io.pagekeel.internal.endpoint.tools.Datasets;
import io.pagekeel.internal.endpoint.tools.FilterSchemas;
import io.pagekeel.internal.endpoint.tools.Schemas;
import io.pagekeel.internal.postgres.catalogue.Column;
import io.pagekeel.internal.starter.config.Config;
import io.pagekeel.internal.starter.config.JobOffer;
import io.pagekeel.internal.starter.wiring.Resources;
import io.pagekeel.internal.starter.wiring.RowOwner;
import io.pagekeel.internal.workflows.JobId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Which jobs a caller may run, and how much of their rows it may see. A token's claims can bring a
 * tenant that no configuration shows.
 */
final class JobPermissions {
  private final Config config;
  private final Datasets datasets;
  private final Resources resources;
  private final Map<String, JobOffer> offers = new LinkedHashMap<>();
  private final Map<String, RowOwner> owners = new ConcurrentHashMap<>();

  JobPermissions(Config config, Datasets datasets, Resources resources) {
    this.config = config;
    this.datasets = datasets;
    this.resources = resources;
    config.jobs().names().forEach(job -> offers.put(job, config.jobs().offer(job)));
  }

  JobOffer offer(String job) {
    return requireNonNull(offers.get(job));
  }

  Set<String> scopes() {
    return offers.values().stream()
        .map(JobOffer::scope)
        .filter(Objects::nonNull)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  List<String> jobsOf(Identity caller) {
    return offers.keySet().stream().filter(job -> isGranted(job, caller)).toList();
  }

  /** Whether the caller is offered a job that writes. It asks no other endpoint. */
  boolean offersWriting(Identity caller) {
    return offers.values().stream().anyMatch(offer -> offer.grants(caller) && offer.writes());
  }

  /** To a client that is not granted it, a job does not exist. */
  void require(String job, Identity caller) {
    if (!offers.containsKey(job) || !isGranted(job, caller)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "there is no job " + Json.write(job) + " for this client",
          Suggestions.suggest(job, jobsOf(caller)));
    }
  }

  private boolean isGranted(String job, Identity caller) {
    return offer(job).grants(caller)
        && config.jobs().identifier(job).mayRunAs(caller)
        && isOwn(job, caller);
  }

  /** False if the caller and the job both have a tenant or an environment, and it differs. */
  private boolean isOwn(String job, Identity caller) {
    if (isUnconfined(caller)) {
      return true;
    }
    try {
      return ownerOf(job).admits(caller);
    } catch (PagekeelException e) {
      return isOwnThoughOwnerIsUnknown(job, caller, e);
    }
  }

  /**
   * Whoever listed a client on the job knew its configured tenant, but not the tenant that its
   * token may claim.
   */
  private boolean isOwnThoughOwnerIsUnknown(String job, Identity caller, PagekeelException cause) {
    boolean listed = offer(job).clients().contains(caller.client());
    if (listed
        && caller.withoutScopes().equals(config.endpoint().clients().named(caller.client()))) {
      return true;
    }
    throw ErrorCode.UNAVAILABLE
        .error(
            "cannot ask the job's endpoint whose rows the job reads",
            "Try again shortly. If it lasts, give \"pagekeel serve\" the variables of the job's"
                + " \"from\".")
        .causedBy(cause);
  }

  private RowOwner ownerOf(String job) {
    return owners.computeIfAbsent(job, unused -> config.jobs().owner(job, resources));
  }

  /** Whose rows a run reads. */
  RowOwner ownerOf(JobId run) {
    return offer(run.name()).runsAsCaller()
        ? new RowOwner(run.tenant(), run.environment())
        : ownerOf(run.name());
  }

  /**
   * The columns that the caller may read in the run's rows. Empty if it could not read those rows
   * itself.
   */
  Optional<Predicate<String>> readableColumns(JobId run, Identity caller) {
    JobOffer offer = offer(run.name());
    RowOwner owner = ownerOf(run);
    boolean sameTenant = Objects.equals(owner.tenant(), caller.tenant());
    boolean sameEnvironment = Objects.equals(owner.environment(), caller.environment());
    Optional<Predicate<String>> all = Optional.of(column -> true);
    String name = offer.dataset();
    if (name == null && !offer.remote()) {
      // A comparison shows a table's rows too, which may be anyone's unless the job has a tenant.
      boolean isConfined =
          (sameTenant || caller.tenant() == null)
              && (sameEnvironment || caller.environment() == null);
      return isConfined || (owner.admits(caller) && !offer.compares()) ? all : Optional.empty();
    }
    if (name == null || datasets.group(caller, name).isPresent()) {
      return sameTenant && sameEnvironment ? all : Optional.empty();
    }
    return datasets
        .single(caller, name)
        .filter(
            dataset -> sameTenant || isUndivided(dataset, dataset.spec().tenancy().tenantColumn()))
        .filter(
            dataset ->
                sameEnvironment
                    || isUndivided(dataset, dataset.spec().tenancy().environmentColumn()))
        .map(dataset -> dataset.columns().stream().map(Column::name).collect(toSet())::contains);
  }

  /**
   * Whether the caller is confined to a tenant or an environment, and the run reads others' rows
   * too.
   */
  boolean readsOthersRows(JobId run, Identity caller) {
    if (isUnconfined(caller)) {
      return false;
    }
    RowOwner owner = ownerOf(run);
    boolean mayCross =
        (caller.tenant() != null && owner.tenant() == null)
            || (caller.environment() != null && owner.environment() == null);
    return mayCross && readableColumns(run, caller).isEmpty();
  }

  /**
   * Which of the run's figures the caller may see. If that cannot be determined, only the state.
   */
  CallerStatus.Visibility visibility(JobId run, Identity caller) {
    CallerStatus.Visibility known = CallerStatus.Visibility.STATE_ONLY;
    try {
      if (!readsOthersRows(run, caller)) {
        known = CallerStatus.Visibility.COUNTS;
        return readsWholeTable(run, caller) ? CallerStatus.Visibility.ESTIMATES : known;
      }
    } catch (PagekeelException e) {
      LoggerFactory.getLogger(JobPermissions.class).debug("figures left out", e);
    }
    return known;
  }

  private static boolean isUnconfined(Identity caller) {
    return caller.tenant() == null && caller.environment() == null;
  }

  /** An API has no statistics, and only its job's rule about who reads it. */
  private boolean readsWholeTable(JobId run, Identity caller) {
    JobOffer offer = offer(run.name());
    if (offer.dataset() == null) {
      return !offer.remote();
    }
    return datasets
        .single(caller, offer.dataset())
        .filter(dataset -> dataset.spec().tenancy().columns().isEmpty())
        .filter(dataset -> dataset.spec().subset().where() == null)
        .filter(dataset -> isUndivided(dataset, null))
        .isPresent();
  }

  /** Policies and views may read the caller's settings. */
  private static boolean isUndivided(Dataset dataset, @Nullable String dividingColumn) {
    return dividingColumn == null
        && !dataset.relation().rowSecurity()
        && !dataset.relation().view();
  }

  /**
   * The JSON Schema of the job's arguments. Those of a broken dataset, or of another endpoint's,
   * have no types.
   */
  Map<String, Object> argumentsSchema(String job, Identity caller) {
    JobOffer offer = offer(job);
    Map<String, Object> filters =
        Optional.ofNullable(offer.dataset())
            .flatMap(name -> ifServed(caller, name))
            .map(FilterSchemas::of)
            .orElse(Map.of());
    Map<String, Object> properties = new LinkedHashMap<>();
    boolean isOfApi = offer.dataset() == null && !offer.remote();
    Map<String, Object> usual = isOfApi ? Map.of("type", "string") : Map.of();
    offer.parameters().forEach(name -> properties.put(name, filters.getOrDefault(name, usual)));
    return Schemas.input(properties, offer.parameters());
  }

  private Optional<Dataset> ifServed(Identity caller, String name) {
    try {
      return datasets.single(caller, name);
    } catch (PagekeelException databaseFails) {
      return Optional.empty();
    }
  }
}
