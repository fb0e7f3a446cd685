package io.pagekeel.internal.starter.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.setting.Parsers;
import io.pagekeel.internal.web.Proxies;
import io.pagekeel.internal.web.Reply;
import io.pagekeel.internal.web.Web;
import io.temporal.api.common.v1.Payload;
import io.temporal.api.common.v1.Payloads;
import io.temporal.payload.codec.PayloadCodec;
import io.temporal.workflow.unsafe.WorkflowUnsafe;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A team's codec server, as Temporal's own CLI and Web UI call it. */
record RemoteCodec(Web server) implements PayloadCodec {
  private static final Duration TIMEOUT = Duration.ofSeconds(4);
  private static final int MAX_REPLY_BYTES = 16 << 20;

  static Optional<RemoteCodec> namedIn(Map<String, String> environment, String namespace) {
    String endpoint = environment.getOrDefault("TEMPORAL_CODEC_ENDPOINT", "").strip();
    if (endpoint.isEmpty()) {
      return Optional.empty();
    }
    Map<String, String> headers = new HashMap<>(Map.of("X-Namespace", namespace));
    String authorization = environment.getOrDefault("TEMPORAL_CODEC_AUTH", "").strip();
    if (!authorization.isEmpty()) {
      headers.put("Authorization", authorization);
    }
    URI url = url(endpoint.replace("{namespace}", namespace).replaceFirst("/*$", "/"));
    return Optional.of(
        new RemoteCodec(
            new Web(
                new Web.Settings(
                    url, headers, TIMEOUT, MAX_REPLY_BYTES, null, Proxies.of(environment)))));
  }

  private static URI url(String written) {
    try {
      return Parsers.httpUrl(written);
    } catch (PagekeelException e) {
      throw e.code().error("TEMPORAL_CODEC_ENDPOINT is wrong: " + e.getMessage(), e.nextStep());
    }
  }

  @Override
  public List<Payload> encode(List<Payload> payloads) {
    return call("encode", payloads);
  }

  @Override
  public List<Payload> decode(List<Payload> payloads) {
    return call("decode", payloads);
  }

  private List<Payload> call(String route, List<Payload> payloads) {
    try {
      return WorkflowUnsafe.deadlockDetectorOff(() -> exchange(route, payloads));
    } catch (PagekeelException e) {
      throw PayloadCodecs.failing(e);
    }
  }

  private List<Payload> exchange(String route, List<Payload> payloads) {
    try {
      String request = JsonFormat.printer().print(Payloads.newBuilder().addAllPayloads(payloads));
      Reply reply = server.send(server.url().resolve(route), Map.of(), request.getBytes(UTF_8));
      if (!reply.succeeded()) {
        throw failure(route, "HTTP " + reply.status());
      }
      Payloads.Builder answer = Payloads.newBuilder();
      JsonFormat.parser().ignoringUnknownFields().merge(reply.text(), answer);
      if (answer.getPayloadsCount() != payloads.size()) {
        throw failure(route, "another number of payloads");
      }
      return answer.getPayloadsList();
    } catch (InvalidProtocolBufferException e) {
      throw failure(route, "something other than payloads");
    }
  }

  private static PagekeelException failure(String route, String answer) {
    return ErrorCode.UNAVAILABLE.error(
        "the codec server answered /" + route + " with " + answer,
        "Check TEMPORAL_CODEC_ENDPOINT and TEMPORAL_CODEC_AUTH, and that server's log.");
  }
}
