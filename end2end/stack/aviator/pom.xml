<?xml version="1.0" encoding="UTF-8"?>
<!-- Builds nothing: it lists the jars that stack.sh downloads. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.logvane.stack</groupId>
  <artifactId>aviator</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>com.googlecode.aviator</groupId>
      <artifactId>aviator</artifactId>
      <version>5.4.3</version>
    </dependency>
  </dependencies>
</project>
