package io.pagekeel.internal.starter.run;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.TemporalConfig;
import io.temporal.common.converter.CodecDataConverter;
import io.temporal.common.converter.DataConverter;
import io.temporal.common.converter.DataConverterException;
import io.temporal.common.converter.DefaultDataConverter;
import io.temporal.payload.codec.PayloadCodec;
import io.temporal.workflow.unsafe.WorkflowUnsafe;
import java.io.IOError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.crypto.SecretKey;

/** Decides how a process encodes what it sends to Temporal. */
public final class PayloadCodecs {
  /** For a command that reads no configuration, and for a configuration that names no key. */
  private static final String KEY_VARIABLE = "PAGEKEEL_TEMPORAL_ENCRYPTION_KEY";

  private PayloadCodecs() {}

  /**
   * Takes the configuration's keys. With a key or a remote codec, the messages of failures are
   * encoded too.
   */
  public static DataConverter converter(List<SecretKey> configured, String namespace) {
    Map<String, String> environment = System.getenv();
    List<SecretKey> keys = keys(configured);
    List<PayloadCodec> codecs = new ArrayList<>();
    // The last of a chain encodes first.
    RemoteCodec.namedIn(environment, namespace).ifPresent(codecs::add);
    if (!keys.isEmpty()) {
      codecs.add(new EncryptionCodec(keys));
    }
    DataConverter plain = DefaultDataConverter.STANDARD_INSTANCE;
    return codecs.isEmpty()
        ? plain
        : new CodecDataConverter(plain, codecs, /* encodeFailureAttributes= */ true);
  }

  /** The configuration's keys, or else those of the variable. */
  public static List<SecretKey> keys(List<SecretKey> configured) {
    String written = Strings.nullToEmpty(System.getenv(KEY_VARIABLE));
    if (!configured.isEmpty() || written.isBlank()) {
      return configured;
    }
    try {
      return Splitter.on(',').splitToStream(written).map(TemporalConfig::key).toList();
    } catch (PagekeelException e) {
      throw e.code().error(KEY_VARIABLE + " is wrong: " + e.getMessage(), e.nextStep());
    }
  }

  /** Empty unless a payload could not be encoded or decoded. */
  static Optional<PagekeelException> errorIn(Throwable failure) {
    List<Throwable> causes = Throwables.getCausalChain(failure);
    return causes.stream()
        .filter(PagekeelException.class::isInstance)
        .map(PagekeelException.class::cast)
        .findFirst()
        .or(
            () ->
                causes.stream()
                    .filter(DataConverterException.class::isInstance)
                    .findAny()
                    .map(undecodable()::causedBy));
  }

  /** The error for a payload that this process cannot decode. */
  static PagekeelException undecodable() {
    return ErrorCode.INVALID_CONFIGURATION.error(
        "Temporal holds this job's data in an encoding that this process cannot read",
        "Give it the workers' temporal.encryption_key, with any earlier keys, or their"
            + " TEMPORAL_CODEC_ENDPOINT.");
  }

  /**
   * In a workflow, an exception would end the run, and could not be replayed. An error has the task
   * tried again, perhaps by another worker.
   */
  static PagekeelException failing(PagekeelException failure) {
    if (WorkflowUnsafe.isWorkflowThread()) {
      throw new IOError(failure);
    }
    return failure;
  }
}
