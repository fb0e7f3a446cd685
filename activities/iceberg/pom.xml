<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.pagekeel</groupId>
    <artifactId>pagekeel</artifactId>
    <version>0.3.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>pagekeel-iceberg</artifactId>
  <description>Mirrors into Iceberg tables.</description>

  <dependencies>
    <dependency>
      <groupId>io.pagekeel</groupId>
      <artifactId>pagekeel-files</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.pagekeel</groupId>
      <artifactId>pagekeel-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.pagekeel</groupId>
      <artifactId>pagekeel-contract</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.pagekeel</groupId>
      <artifactId>pagekeel-storage</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.pagekeel</groupId>
      <artifactId>pagekeel-parquet</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.pagekeel</groupId>
      <artifactId>pagekeel-workflows</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-core</artifactId>
      <version>${iceberg.version}</version>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <configuration>
          <rules>
            <bannedDependencies>
              <excludes>
                <exclude>io.pagekeel:pagekeel-endpoint:*:*:compile</exclude>
                <exclude>io.pagekeel:pagekeel-tables</exclude>
                <exclude>io.pagekeel:pagekeel-apis</exclude>
              </excludes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
