# Sourced after setup.sh. Starts a MinIO on loopback with the bucket "lake", and points later commands at it.
# Needs "minio" on the PATH, and a curl that can sign requests.
store=127.0.0.1:${BENCH_STORE_PORT:-29000}
export AWS_ENDPOINT_URL=http://$store AWS_REGION=us-east-1 AWS_EC2_METADATA_DISABLED=true
export AWS_ACCESS_KEY_ID=made-up-user AWS_SECRET_ACCESS_KEY=made-up-password
unset AWS_PROFILE AWS_SESSION_TOKEN AWS_ENDPOINT_URL_S3

MINIO_ROOT_USER=$AWS_ACCESS_KEY_ID MINIO_ROOT_PASSWORD=$AWS_SECRET_ACCESS_KEY MINIO_UPDATE=off MINIO_BROWSER=off \
  minio server --quiet --address "$store" --certs-dir certs objects >minio.log 2>&1 &
until curl -sf --noproxy '*' --aws-sigv4 aws:amz:us-east-1:s3 -u "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" \
  -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD' -X PUT "$AWS_ENDPOINT_URL/lake"; do
  kill -0 $!
  sleep 0.2
done
