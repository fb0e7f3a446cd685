package io.pagekeel.internal.bucket;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.web.Authorities;
import io.pagekeel.internal.web.Proxies;
import io.pagekeel.internal.web.Urls;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** The process's one S3 client, as the usual {@code AWS_*} variables and profiles set it up. */
final class SharedClient {
  private static final URI AWS = URI.create("https://s3.amazonaws.com");
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);

  private static @Nullable S3Client client;

  private SharedClient() {}

  static synchronized S3Client get() {
    if (client == null) {
      try {
        client = build();
      } catch (SdkClientException | IllegalArgumentException e) {
        throw ErrorCode.INVALID_CONFIGURATION
            .error(
                "the AWS settings name no region, or cannot be read",
                "Set AWS_REGION, and check AWS_ENDPOINT_URL, AWS_PROFILE and the files in ~/.aws.")
            .causedBy(e);
      }
    }
    return client;
  }

  private static S3Client build() {
    Optional<URI> endpoint = endpoint();
    AwsCredentialsProvider usual = DefaultCredentialsProvider.builder().build();
    // Not every store takes the SDK's trailing checksums. Each upload carries a Content-MD5
    // instead, and so does a batch of deletes, which many stores refuse without one.
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(http(endpoint.orElse(AWS), System.getenv()))
            .addPlugin(LegacyMd5Plugin.create())
            .credentialsProvider(() -> credentials(usual))
            .region(region(endpoint.isPresent()))
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(
                s3 -> s3.chunkedEncodingEnabled(false).expectContinueEnabled(false));
    endpoint.ifPresent(url -> builder.endpointOverride(url).forcePathStyle(true));
    return builder.build();
  }

  /** The SDK for Java does not read AWS_CA_BUNDLE itself, as the AWS CLI does. */
  static Apache5HttpClient.Builder http(URI endpoint, Map<String, String> environment) {
    Apache5HttpClient.Builder http =
        Apache5HttpClient.builder()
            .connectionTimeout(CONNECT_TIMEOUT)
            .proxyConfiguration(proxy(endpoint, environment));
    Optional.ofNullable(environment.get("AWS_CA_BUNDLE"))
        .filter(file -> !file.isBlank())
        .or(() -> ofProfile("ca_bundle"))
        .map(file -> Authorities.trusting(Path.of(file), "AWS_CA_BUNDLE"))
        .ifPresent(trust -> http.tlsTrustManagersProvider(() -> trust));
    return http;
  }

  private static Optional<String> ofProfile(String property) {
    String profile = ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow();
    return ProfileFile.defaultProfileFile()
        .profile(profile)
        .flatMap(found -> found.property(property));
  }

  /** The address of a store other than AWS, from where the SDK itself would take it. */
  private static Optional<URI> endpoint() {

    return Stream.of(
            System.getProperty("aws.endpointUrlS3"),
            System.getenv("AWS_ENDPOINT_URL_S3"),
            System.getProperty("aws.endpointUrl"),
            System.getenv("AWS_ENDPOINT_URL"),
            ofProfile("endpoint_url").orElse(null))
        .filter(text -> text != null && !text.isBlank())
        .findFirst()
        .map(SharedClient::url);
  }

  private static URI url(String text) {
    URI url = URI.create(text.strip());
    if (!Urls.isHttp(url)) {
      throw ErrorCode.INVALID_CONFIGURATION.error(
          "AWS_ENDPOINT_URL is not an http or https URL", "Write it as https://host:port.");
    }
    return url;
  }

  /** Other stores rarely care about the region, and an EC2 instance's says nothing about them. */
  private static Region region(boolean isOtherStore) {
    if (!isOtherStore && System.getenv("AWS_DEFAULT_REGION") == null) {
      return new DefaultAwsRegionProviderChain().getRegion();
    }
    Region ofTheCli =
        Region.of(System.getenv().getOrDefault("AWS_DEFAULT_REGION", Region.US_EAST_1.id()));
    return new AwsRegionProviderChain(
            new SystemSettingsRegionProvider(), new AwsProfileRegionProvider(), () -> ofTheCli)
        .getRegion();
  }

  private static AwsCredentials credentials(AwsCredentialsProvider usual) {
    try {
      return usual.resolveCredentials();
    } catch (SdkClientException e) {
      throw ErrorCode.UNAUTHORIZED
          .error(
              "no AWS credentials were found",
              "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE. Then run the same"
                  + " command again.")
          .causedBy(e);
    }
  }

  private static ProxyConfiguration proxy(URI endpoint, Map<String, String> environment) {
    ProxyConfiguration.Builder settings =
        ProxyConfiguration.builder()
            .useSystemPropertyValues(false)
            .useEnvironmentVariableValues(false);
    Proxies.of(environment)
        .forUrl(endpoint)
        .ifPresent(
            proxy -> {
              settings.endpoint(URI.create(proxy.address().toURI()));
              if (!proxy.user().isEmpty()) {
                settings.username(proxy.user()).password(proxy.password());
              }
            });
    return settings.build();
  }
}
