package io.pagekeel.internal.activities.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.engine.location.Placeholders;
import io.pagekeel.internal.contract.PagekeelException;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.List;

/** One table's names, and the folder that has its files. */
public record TablePlace(Location lake, String schema, String name) {
  public static final String DATA = "data";
  public static final String METADATA = "metadata";

  /** Takes what {@link #folder} has given. */
  public static TablePlace at(Location folder) {
    return new TablePlace(
        folder.folder().folder(),
        URLDecoder.decode(folder.folder().name(), UTF_8),
        URLDecoder.decode(folder.name(), UTF_8));
  }

  public Location folder() {
    return lake.resolve(Placeholders.encode(schema)).resolve(Placeholders.encode(name));
  }

  public Location data() {
    return folder().resolve(DATA);
  }

  public Location metadata() {
    return folder().resolve(METADATA);
  }

  /** The names of the files in one of its folders. */
  public static List<String> list(Location folder) {
    try {
      return folder.store().list("");
    } catch (IOException e) {
      throw PagekeelException.storage(folder, e);
    }
  }

  @Override
  public String toString() {
    return folder().toString();
  }
}
