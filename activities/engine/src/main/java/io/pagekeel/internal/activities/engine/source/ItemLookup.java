package io.pagekeel.internal.activities.engine.source;

import java.nio.ByteBuffer;
import java.util.Optional;

/** Asks an API for single items, apart from any listing. */
public interface ItemLookup {

  /**
   * The item's row as CSV. Empty if the API says that it has no such item, or that it is another
   * tenant's.
   */
  Optional<ByteBuffer> find(String id);
}
