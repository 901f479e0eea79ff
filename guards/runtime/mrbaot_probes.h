/* What a generated file gains when it is compiled with MRBAOT_STATS or MRBAOT_FORCE_EXITS.
   It defines AOT_GEM_NAME, AOT_METHOD_NAMES, AOT_SITE_NAMES and AOT_DEP_NAMES first: JSON, without the counts. */
#ifndef MRBAOT_PROBES_H
#define MRBAOT_PROBES_H

#if defined(MRBAOT_STATS) || defined(MRBAOT_FORCE_EXITS)
#include <stdio.h>
#include <stdlib.h>
#endif

#ifdef MRBAOT_STATS
static const char *const aot_method_names[] = {AOT_METHOD_NAMES NULL}, *const aot_site_names[] = {AOT_SITE_NAMES NULL};
static const char *const aot_dep_names[] = {AOT_DEP_NAMES NULL};
static uint8_t aot_unmet[sizeof aot_dep_names / sizeof(char *)];
static unsigned long aot_declined[sizeof aot_method_names / sizeof(char *)];

/* The parts of a file share these. */
#define aot_counts AOT_GLOBAL(counts)
#define aot_exits AOT_GLOBAL(exits)
typedef struct {
  unsigned long entries, completions, resumes, runs;
  unsigned long long saved;
} aot_count;
extern aot_count aot_counts[];
extern unsigned long aot_exits[];
#if MRBAOT_PART == 0
aot_count aot_counts[sizeof aot_method_names / sizeof(char *)];
unsigned long aot_exits[sizeof aot_site_names / sizeof(char *)];
#endif

static void
aot_write_stats(void)
{
  const char *path = getenv("MRBAOT_STATS_FILE"), *comma = "";
  FILE *out = path ? fopen(path, "a") : stderr;
  if (!out) return;
  fprintf(out, "%s{\"gem\":%s,\"methods\":[", path ? "" : "mrbaot-stats: ", AOT_GEM_NAME);
  for (int i = 0; aot_method_names[i]; i++) {
    fprintf(out,
            "%s{\"name\":%s,\"entries\":%lu,\"completions\":%lu,\"declined\":%lu,\"resumes\":%lu,\"inlined\":%lu,"
            "\"saved\":%llu}",
            i ? "," : "", aot_method_names[i], aot_counts[i].entries, aot_counts[i].completions,
            aot_declined[i] - aot_counts[i].entries, aot_counts[i].resumes, aot_counts[i].runs - aot_counts[i].entries,
            aot_counts[i].saved);
  }
  fputs("],\"exits\":[", out);
  for (int i = 0; aot_site_names[i]; i++) {
    if (aot_exits[i]) fprintf(out, "%s{%s,\"count\":%lu}", comma, aot_site_names[i], aot_exits[i]), comma = ",";
  }
  fputs("],\"unmet\":[", out);
  comma = "";
  for (int i = 0; aot_dep_names[i]; i++) {
    if (aot_unmet[i]) fprintf(out, "%s%s", comma, aot_dep_names[i]), comma = ",";
  }
  fputs("]}\n", out);
  if (path) fclose(out);
}

static void
aot_start_stats(void)
{
  static int started;
  if (!started++) atexit(aot_write_stats);
}

#define AOT_UNMET aot_unmet
#define AOT_EAGER_IF_COUNTED AOT_IS_EAGER
#define AOT_COUNT(what, method) (void)aot_counts[method].what++
#define AOT_COUNT_SAVED(method, instructions) (void)(aot_counts[method].saved += (instructions))
#define AOT_COUNT_CALL(method) (void)aot_declined[method]++
#define AOT_COUNT_EXIT(site) (void)aot_exits[site]++
#else
#define AOT_UNMET NULL
#define AOT_EAGER_IF_COUNTED 0
#define aot_start_stats() (void)0
#define AOT_COUNT(what, method) (void)0
#define AOT_COUNT_SAVED(method, instructions) (void)0
#define AOT_COUNT_CALL(method) (void)0
#define AOT_COUNT_EXIT(site) (void)0
#endif

/* A call from native code is neither an entry nor a way back. */
#define AOT_COUNT_START(point, method) \
  ((point) == AOT_CALLED_BY_VM      ? AOT_COUNT(entries, method) \
   : (point) == AOT_CALLED_NATIVELY ? (void)0 \
                                    : AOT_COUNT(resumes, method))
#define AOT_COUNT_END(point, method) ((point) == AOT_CALLED_NATIVELY ? (void)0 : AOT_COUNT(completions, method))

#ifdef MRBAOT_FORCE_EXITS
/* "site:K" fails guard K on its 1st, 3rd, 6th, 10th... evaluation; "every:N" fails every Nth of all. */
AOT_CALLED int
aot_is_forced(long site)
{
  static long wanted = -2, period, seen, gap = 1;
  if (wanted == -2) {
    const char *setting = getenv("MRBAOT_FORCE_EXITS");
    wanted = setting && strncmp(setting, "site:", 5) == 0 ? atol(setting + 5) : -1;
    period = setting && strncmp(setting, "every:", 6) == 0 ? atol(setting + 6) : 0;
  }
  if (period ? ++seen < period : site != wanted || ++seen < gap) return 0;
  seen = 0;
  gap++;
  return 1;
}
#define AOT_FAILS(site, condition) ((aot_is_forced(site) || (condition)) && (AOT_COUNT_EXIT(site), 1))
#define AOT_MAY_DEMOTE 0
#else
#define AOT_FAILS(site, condition) (AOT_RARE(condition) && (AOT_COUNT_EXIT(site), 1))
#define AOT_MAY_DEMOTE AOT_DEMOTES
#endif

#ifdef MRBAOT_POLL_FLAG
MRB_BEGIN_DECL
extern volatile mrb_bool MRBAOT_POLL_FLAG;
MRB_END_DECL
#define AOT_POLL &MRBAOT_POLL_FLAG
#else
#define AOT_POLL NULL
#endif

#endif
