package io.pagekeel.internal.activities.engine.location;

import io.pagekeel.internal.contract.ErrorCode;

/** The modules that a project which embeds Pagekeel adds only if it needs them. */
public final class OptionalModules {
  private OptionalModules() {}

  public static void requireBuckets() {
    require("io.pagekeel.internal.bucket.BucketStore", "a bucket", "pagekeel-bucket");
  }

  public static void requireIceberg() {
    require("io.pagekeel.internal.activities.iceberg.mirror.Lake", "a lake", "pagekeel-iceberg");
  }

  private static void require(String className, String feature, String artifact) {
    if (OptionalModules.class.getClassLoader().getResource(className.replace('.', '/') + ".class")
        == null) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          feature + " needs a module that this program lacks",
          "Add the dependency io.pagekeel:" + artifact + ".");
    }
  }
}
