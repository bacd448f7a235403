package dev.ambit.bench.subjects;

import io.netty.channel.EventLoopGroup;

/** The stock program with only its group swapped: it neither binds nor reads. */
final class UnusedAmbitSubject extends StockSubject {
  @Override
  public EventLoopGroup newGroup() {
    return AmbitSubject.newAmbitGroup();
  }
}
