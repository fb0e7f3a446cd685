# Build from the project's root: docker build -f docker/Dockerfile -t pagekeel .
FROM maven:3-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN mvn -B -q -Dquick -Dmaven.test.skip -Dexec.skip package

FROM eclipse-temurin:17-jre
# A mirror with the full schema runs pg_dump.
RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --no-create-home pagekeel && install -d -o pagekeel /data /keys
COPY --from=build /src/starter/target/pagekeel.jar /opt/pagekeel.jar
USER 10001
WORKDIR /data
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=70", "-jar", "/opt/pagekeel.jar"]
CMD ["--help"]
