package dev.logvane.examples.truth;

/** The old source interface, which is in another package in each major version of Flink. */
@SuppressWarnings("deprecation")
interface LegacySource<T>
    extends org.apache.flink.streaming.api.functions.source.SourceFunction<T> {}
