package io.pagekeel.internal.activities.iceberg.mirror;

import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.Evidence;

/**
 * A page that has rows.
 *
 * @param sha256 of its bytes
 * @param identity the same for two pages if a file may hold one in the place of the other
 */
record Page(String sha256, String identity, int bytes, int rows) {
  static Page of(Evidence evidence) {
    return new Page(
        evidence.itemsSha256(),
        Digests.id(evidence.itemsSha256(), evidence.rowGroup()),
        evidence.itemsBytes(),
        evidence.count());
  }
}
