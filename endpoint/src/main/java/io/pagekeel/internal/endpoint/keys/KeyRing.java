package io.pagekeel.internal.endpoint.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import io.pagekeel.internal.contract.Digests;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.Jwks;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.contract.Signer;
import io.pagekeel.internal.storage.Content;
import io.pagekeel.internal.storage.DurableFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys in one file, which only its owner can read. It is made on first use, and read again
 * whenever it changes, so a rotation reaches a running endpoint.
 */
public final class KeyRing {
  private static final int VERSION = 1;

  private static final int MAC_BYTES = 16;

  private final Path file;
  private @Nullable Loaded loaded;

  /** The newest generation is last, and the only one that keeps its signing secret. */
  record Stored(int version, List<Generation> keys) {
    Stored {
      keys = List.copyOf(keys);
    }
  }

  record Generation(Jwks.Jwk publicKey, @Nullable String signingSecret, String cursorSecret) {
    Generation {
      requireNonNull(publicKey.kid());
    }

    static Generation create() {
      String secret = Digests.randomHex(32);
      return new Generation(
          new Signer(HexFormat.of().parseHex(secret)).publicKey(), secret, Digests.randomHex(32));
    }

    Generation retired() {
      return new Generation(publicKey, null, cursorSecret);
    }
  }

  private record Loaded(List<Object> stamp, Stored stored, Signer signer) {}

  public KeyRing(Path home) {
    file = home.resolve("keys.json");
  }

  public boolean exists() {
    return Files.exists(file);
  }

  public Signer signer() {
    return load().signer();
  }

  public String currentId() {
    return requireNonNull(signer().publicKey().kid());
  }

  /** Retired keys stay, so that old proofs still hold. */
  public Jwks publicKeys() {
    return new Jwks(load().stored().keys().stream().map(Generation::publicKey).toList());
  }

  /** Opens the statements that any of these keys has signed. */
  public SignatureVerifier verifier() {
    return new SignatureVerifier(this::publicKeys);
  }

  /**
   * The MAC of a token. Each kind of token has its own prefix in {@code body}. Empty for an unknown
   * key.
   */
  public Optional<String> mac(String kid, String body) {
    return cursorSecret(kid)
        .map(secret -> Hashing.hmacSha256(secret).hashString(body, UTF_8).asBytes())
        .map(mac -> Digests.base64Url(Arrays.copyOf(mac, MAC_BYTES)));
  }

  public boolean isMac(String given, String kid, String body) {
    return mac(kid, body)
        .filter(mac -> MessageDigest.isEqual(mac.getBytes(UTF_8), given.getBytes(UTF_8)))
        .isPresent();
  }

  /** A secret for one {@code purpose}, which outlives a rotation. Empty for an unknown key. */
  public Optional<byte[]> derivedSecret(String kid, String purpose) {
    return cursorSecret(kid)
        .map(
            secret ->
                Hashing.hmacSha256(secret).hashString("secret for " + purpose, UTF_8).asBytes());
  }

  /** What keys the masks. It comes from the first generation, so no rotation changes it. */
  public byte[] maskSecret() {
    String first = requireNonNull(load().stored().keys().get(0).publicKey().kid());
    return derivedSecret(first, "masks").orElseThrow();
  }

  private Optional<byte[]> cursorSecret(String kid) {
    return load().stored().keys().stream()
        .filter(key -> kid.equals(key.publicKey().kid()))
        .findAny()
        .map(key -> HexFormat.of().parseHex(key.cursorSecret()));
  }

  /** Starts signing with a new key, and destroys the old one's secret half. */
  public synchronized void rotate() {
    load();
    try (FileChannel lock =
        FileChannel.open(
            file.resolveSibling("keys.lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      lock.lock();
      List<Generation> keys =
          Stream.concat(
                  load().stored().keys().stream().map(Generation::retired),
                  Stream.of(Generation.create()))
              .toList();
      DurableFiles.replace(file, Content.json(new Stored(VERSION, keys)), DurableFiles.OWNER_ONLY);
    } catch (IOException e) {
      throw PagekeelException.storage(file, e);
    }
  }

  private synchronized Loaded load() {
    try {
      BasicFileAttributes attributes = attributesOnceItExists();
      List<Object> stamp = List.of(attributes.lastModifiedTime(), attributes.size());
      if (loaded == null || !loaded.stamp().equals(stamp)) {
        loaded = parse(stamp, Files.readString(file));
      }
      return loaded;
    } catch (IOException e) {
      throw PagekeelException.storage(file, e);
    }
  }

  private BasicFileAttributes attributesOnceItExists() throws IOException {
    try {
      return Files.readAttributes(file, BasicFileAttributes.class);
    } catch (NoSuchFileException firstUse) {
      Files.createDirectories(DurableFiles.folderOf(file));
      DurableFiles.create(
          file,
          Content.json(new Stored(VERSION, List.of(Generation.create()))),
          DurableFiles.OWNER_ONLY);
      return Files.readAttributes(file, BasicFileAttributes.class);
    }
  }

  private Loaded parse(List<Object> stamp, String text) {
    try {
      Stored stored = Json.read(text, Stored.class);
      if (stored.version() == VERSION) {
        String secret = requireNonNull(stored.keys().get(stored.keys().size() - 1).signingSecret());
        return new Loaded(stamp, stored, new Signer(HexFormat.of().parseHex(secret)));
      }
    } catch (IOException | RuntimeException e) {
      // The parser's message may quote a secret, so it is not kept as the cause.
      throw unreadable();
    }
    throw unreadable();
  }

  private PagekeelException unreadable() {
    return ErrorCode.INVALID_CONFIGURATION.error(
        file + " is not a key file of version " + VERSION,
        "Restore it from a backup, or use the release of Pagekeel that wrote it.");
  }
}
