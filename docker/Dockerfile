# Oriel on a Java runtime. It copies the jars, so build those first. From the repository's root:
#   ./oriel --version && docker build -f docker/Dockerfile -t oriel .
ARG BASE_IMAGE=eclipse-temurin:25-jre
FROM ${BASE_IMAGE}

COPY cli/src/archive/bin/oriel /opt/oriel/bin/
COPY jvm.options /opt/oriel/
COPY scripts/find-jdk /opt/oriel/libexec/
COPY cli/target/lib/ cli/target/oriel-cli.jar /opt/oriel/lib/

# With its jars in /app, a program starts as `java @/opt/oriel/jvm.options com.example.Main`.
ENV PATH=/opt/oriel/bin:$PATH CLASSPATH=/opt/oriel/lib/*:/app/*
USER 10001:10001
CMD ["oriel", "demo"]
