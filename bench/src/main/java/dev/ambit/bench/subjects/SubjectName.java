package dev.ambit.bench.subjects;

/** The subjects, as they are named on the command line. */
public enum SubjectName {
  STOCK,
  AMBIT_UNUSED,
  AMBIT,
  HAND_WRITTEN,
  OPENTELEMETRY,
  GRPC,
  MICROMETER,
  MDC,
  ARMERIA,
  VERTX,
  SCOPED_VALUE;

  /** The subject, with requests that bind the given number of keys. */
  public Subject create(int keys) {
    if (keys < 1) {
      throw new IllegalArgumentException("keys must be at least 1, but is " + keys);
    }
    return switch (this) {
      case STOCK -> new StockSubject();
      case AMBIT_UNUSED -> new UnusedAmbitSubject();
      case AMBIT -> new AmbitSubject(keys);
      case HAND_WRITTEN -> new HandWrittenSubject(keys);
      case OPENTELEMETRY -> new OpenTelemetrySubject(keys);
      case GRPC -> new GrpcSubject(keys);
      case MICROMETER -> new MicrometerSubject(keys);
      case MDC -> new MdcSubject(keys);
      case ARMERIA -> new ArmeriaSubject(keys);
      case VERTX -> new VertxSubject(keys);
      case SCOPED_VALUE -> new ScopedValueSubject(keys);
    };
  }
}
