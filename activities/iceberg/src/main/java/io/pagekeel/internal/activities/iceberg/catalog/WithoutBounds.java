package io.pagekeel.internal.activities.iceberg.catalog;

import com.google.common.collect.ImmutableSet;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * Reads manifests as if the data files that are being replaced had no bounds. The library copies
 * the entry of each such file into the new snapshot, marked as deleted. Its least and greatest
 * values would then outlive the snapshots that had its rows.
 */
public final class WithoutBounds implements FileIO {
  private static final long serialVersionUID = 1;

  private final FileIO files;
  private final ImmutableSet<String> replaced;

  /** Takes the locations of the data files that are being replaced. */
  public WithoutBounds(FileIO files, Set<String> replaced) {
    this.files = files;
    this.replaced = ImmutableSet.copyOf(replaced);
  }

  @Override
  public InputFile newInputFile(ManifestFile manifest) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileStream<GenericRecord> entries =
            new DataFileStream<>(
                files.newInputFile(manifest).newStream(), new GenericDatumReader<>());
        DataFileWriter<GenericRecord> copy = new DataFileWriter<>(new GenericDatumWriter<>())) {
      entries.getMetaKeys().stream()
          .filter(key -> !DataFileWriter.isReservedMeta(key))
          .forEach(key -> copy.setMeta(key, entries.getMeta(key)));
      copy.create(entries.getSchema(), bytes);
      for (GenericRecord entry : entries) {
        dropBoundsIfReplaced((GenericRecord) entry.get("data_file"));
        copy.append(entry);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new InMemoryInputFile(manifest.path(), bytes.toByteArray());
  }

  private void dropBoundsIfReplaced(GenericRecord file) {
    if (replaced.contains(file.get(DataFile.FILE_PATH.name()).toString())) {
      Stream.of(DataFile.LOWER_BOUNDS.name(), DataFile.UPPER_BOUNDS.name())
          .filter(file::hasField)
          .forEach(bounds -> file.put(bounds, null));
    }
  }

  @Override
  public InputFile newInputFile(String path) {
    return files.newInputFile(path);
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return files.newOutputFile(path);
  }

  @Override
  public void deleteFile(String path) {
    files.deleteFile(path);
  }
}
