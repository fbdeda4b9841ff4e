<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.asyncio</groupId>
  <artifactId>asyncio-parent</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>asyncio for Java</name>
  <description>Python's asyncio for Java, on Netty.</description>
  <inceptionYear>2027</inceptionYear>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>
  <developers>
    <developer>
      <id>maintainers</id>
      <name>The maintainers of asyncio for Java</name>
    </developer>
  </developers>

  <modules>
    <module>asyncio-api</module>
    <module>asyncio-netty</module>
    <module>asyncio-examples</module>
  </modules>

  <properties>
    <!-- The library goes into Netty apps that already run, and many of those are on 17. -->
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2027-01-01T00:00:00Z</project.build.outputTimestamp>
    <netty.version>4.2.22.Final</netty.version>
    <!-- JVM flags for the tests; the jdk21 profile fills them in. -->
    <test.jvm.flags/>
    <!-- Most tests are over before the second compiler would pay off. With 4, they run as a service does. -->
    <test.jit>1</test.jit>
    <!-- Slow, so only the release profile builds it. -->
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.netty</groupId>
        <artifactId>netty-bom</artifactId>
        <version>${netty.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>6.1.3</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- The subclass mock maker needs no agent. -->
    <dependency>
      <groupId>org.mockito</groupId>
      <artifactId>mockito-subclass</artifactId>
      <version>5.24.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.4.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <version>3.5.0</version>
          <executions>
            <execution>
              <goals>
                <goal>jar-no-fork</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.12.0</version>
          <configuration>
            <!-- "missing" would demand a @param and a @return that repeat each summary. -->
            <doclint>all,-missing</doclint>
            <failOnWarnings>true</failOnWarnings>
            <detectOfflineLinks>false</detectOfflineLinks>
            <notimestamp>true</notimestamp>
            <quiet>true</quiet>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>jar</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <useModulePath>false</useModulePath>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.7.0</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <!-- Much of a test's time is spent waiting. -->
            <forkCount>2</forkCount>
            <argLine>-Xmx1g -XX:TieredStopAtLevel=${test.jit} ${test.jvm.flags}</argLine>
            <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
            <forkedProcessTimeoutInSeconds>420</forkedProcessTimeoutInSeconds>
            <systemPropertyVariables>
              <junit.jupiter.extensions.autodetection.enabled>true</junit.jupiter.extensions.autodetection.enabled>
              <junit.jupiter.execution.timeout.default>90s</junit.jupiter.execution.timeout.default>
              <io.netty.leakDetection.level>paranoid</io.netty.leakDetection.level>
              <!-- A leak is shown with where its buffer was made, and not with each later use. -->
              <io.netty.leakDetection.targetRecords>0</io.netty.leakDetection.targetRecords>
            </systemPropertyVariables>
          </configuration>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.12.0</version>
          <configuration>
            <java>
              <includes>
                <include>src/*/java/**/*.java</include>
              </includes>
              <palantirJavaFormat>
                <version>2.103.0</version>
              </palantirJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <requireMavenVersion>
                  <version>3.10</version>
                </requireMavenVersion>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>jdk21</id>
      <activation>
        <jdk>[21,)</jdk>
      </activation>
      <properties>
        <test.jvm.flags>--add-opens java.base/java.lang=ALL-UNNAMED --enable-native-access=ALL-UNNAMED</test.jvm.flags>
      </properties>
    </profile>

    <!-- With -pl asyncio-netty -am -Dhost.netty=VERSION: only the embedding tests, on that Netty. -->
    <profile>
      <id>host-netty</id>
      <activation>
        <property>
          <name>host.netty</name>
        </property>
      </activation>
      <properties>
        <groups>embedding</groups>
      </properties>
    </profile>

    <!-- The formatter and Error Prone on all code, NullAway on the source. It needs JDK 22 or later. -->
    <profile>
      <id>lint</id>
      <properties>
        <!-- With false, the compiler lists every warning instead of stopping at the first file. -->
        <lint.strict>true</lint.strict>
        <!-- Netty reports through listeners and the pipeline, so most of its futures are rightly dropped. -->
        <errorprone>-Xplugin:ErrorProne -Xep:FutureReturnValueIgnored:OFF -XepExcludedPaths:.*/generated-.*</errorprone>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>${lint.strict}</failOnWarning>
              <compilerArgs>
                <arg>-Xlint:all,-classfile,-exports,-processing,-serial,-try</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.54.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} -Xep:NullAway:ERROR -XepOpt:NullAway:JSpecifyMode=true -XepOpt:NullAway:AnnotatedPackages=io.asyncio</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <!-- Tests name one address on purpose. -->
                    <arg>${errorprone} -Xep:AddressSelection:OFF -Xep:NullAway:OFF -XepOpt:NullAway:AnnotatedPackages=io.asyncio</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <id>release</id>
      <properties>
        <maven.javadoc.skip>false</maven.javadoc.skip>
      </properties>
    </profile>

    <!-- Filled in by asyncio-examples. -->
    <profile>
      <id>benchmarks</id>
      <properties>
        <skipTests>true</skipTests>
      </properties>
    </profile>
  </profiles>
</project>
