package io.pagekeel.internal.bucket;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.storage.Content;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Writes that only one of several attempts can win. */
final class ConditionalWrites {
  private static final String OTHER_VERSION = "\"00000000000000000000000000000000\"";
  private static final Content PROBE = Content.json(Map.of());

  /** For each bucket that was probed, whether its If-Match needs an ETag without its quotes. */
  private static final Map<String, Boolean> NEEDS_BARE_ETAG = new ConcurrentHashMap<>();

  private final BucketObjects objects;
  private final String probe;

  /** Takes the key of an object on which the store's conditions may be tried. */
  ConditionalWrites(BucketObjects objects, String probe) {
    this.objects = objects;
    this.probe = probe;
  }

  boolean create(String key, Content content) throws IOException {
    return objects.put(key, content, put -> put.ifNoneMatch("*"));
  }

  boolean replace(String key, String version, Content content) throws IOException {
    // MinIO takes If-Match on a missing key for true.
    if (objects.head(key).isEmpty()) {
      return false;
    }
    boolean bare = NEEDS_BARE_ETAG.getOrDefault(bucketName(), false);
    if (putIfMatch(key, version, bare, content)) {
      return true;
    }
    // This process may not have probed the bucket yet.
    return !bare
        && stillHas(key, version)
        && needsBareEtag()
        && putIfMatch(key, version, /* bare= */ true, content);
  }

  /**
   * Some stores take the conditional headers, and ignore them. Two attempts could then both win a
   * page.
   */
  void check() throws IOException {
    boolean isFirstWrite = create(probe, PROBE);
    boolean createsTwice = isFirstWrite && create(probe, PROBE);
    if (createsTwice
        || objects.head(probe).isEmpty()
        || putIfMatch(probe, OTHER_VERSION, needsBareEtag(), PROBE)) {
      throw notHonoured();
    }
  }

  /** Tries a condition that must pass. Ceph, and so DigitalOcean Spaces, refuse a quoted ETag. */
  private boolean needsBareEtag() throws IOException {
    Boolean known = NEEDS_BARE_ETAG.get(bucketName());
    if (known != null) {
      return known;
    }
    if (objects.head(probe).isEmpty()) {
      create(probe, PROBE);
    }
    boolean bare = !passes(/* bare= */ false);
    if (bare
        && (!passes(/* bare= */ true)
            || putIfMatch(probe, OTHER_VERSION, /* bare= */ true, PROBE))) {
      throw notHonoured();
    }
    NEEDS_BARE_ETAG.put(bucketName(), bare);
    return bare;
  }

  /** It tries again if another process has written the probe in between. */
  private boolean passes(boolean bare) throws IOException {
    while (true) {
      String version = objects.head(probe).orElseThrow(this::notHonoured).eTag();
      if (putIfMatch(probe, version, bare, PROBE)) {
        return true;
      }
      if (stillHas(probe, version)) {
        return false;
      }
    }
  }

  private boolean putIfMatch(String key, String version, boolean bare, Content content)
      throws IOException {
    String etag = bare ? version.replace("\"", "") : version;
    return objects.put(key, content, put -> put.ifMatch(etag));
  }

  private boolean stillHas(String key, String version) {
    return objects.head(key).filter(found -> found.eTag().equals(version)).isPresent();
  }

  private String bucketName() {
    return objects.bucket().name();
  }

  private PagekeelException notHonoured() {
    return ErrorCode.INVALID_CONFIGURATION.error(
        "the store of "
            + objects.bucket().url("")
            + " does not honour conditional writes (If-None-Match and If-Match), so rows could be"
            + " lost or doubled",
        "Use a store or a version that does, or export to a folder and copy the file with its"
            + " proof.");
  }
}
