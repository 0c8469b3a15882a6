/* Hints to the compiler, for the few loops that run once for each record. */
#ifndef DD_BASE_HINTS_H
#define DD_BASE_HINTS_H

#ifdef __OPTIMIZE__
#define DD_INLINE static inline __attribute__((always_inline))
#else
#define DD_INLINE static inline
#endif

#define DD_FLATTEN __attribute__((noinline, flatten))
#define DD_COLD __attribute__((noinline, cold))
#define DD_LIKELY(condition) __builtin_expect((condition), 1)

#endif
