package dev.ambit;

import dev.ambit.internal.ScopeLeaks;

/**
 * How hard Ambit looks for a {@link RequestScope} that is garbage-collected without having ended.
 * Such a scope never runs its callbacks, and a repeating timer that it started keeps its bindings.
 * The scopes that protocol handlers open always end, and are not watched.
 *
 * <p>The system property {@code dev.ambit.leakDetection.level} gives the first level. Reports are
 * logged as errors, once for each place.
 */
public enum ScopeLeakDetection {
  /** Watches nothing. */
  DISABLED,
  /** The default. Watches one scope in 128, and says only that there is a leak. */
  SIMPLE,
  /** Watches one scope in 128, and says where it was opened. */
  ADVANCED,
  /** Watches every scope, and says where it was opened. For tests. */
  PARANOID;

  /** The level now. */
  public static ScopeLeakDetection level() {
    return ScopeLeaks.level();
  }

  /** Sets the level for the scopes that are opened from now on. */
  public static void setLevel(ScopeLeakDetection level) {
    ScopeLeaks.setLevel(level);
  }
}
