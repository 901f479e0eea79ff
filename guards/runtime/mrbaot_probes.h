/* What a generated file gains when it is compiled with MRBAOT_STATS or MRBAOT_FORCE_EXITS.
   The one with the tables defines AOT_GEM_NAME, AOT_METHOD_NAMES, AOT_SITE_NAMES and AOT_DEP_NAMES first:
   JSON, without the counts. */
#ifndef MRBAOT_PROBES_H
#define MRBAOT_PROBES_H

#if defined(MRBAOT_STATS) || defined(MRBAOT_FORCE_EXITS)
#include <stdio.h>
#include <stdlib.h>
#endif

#ifdef MRBAOT_STATS
/* The parts of a library share these. */
#define aot_counts AOT_GLOBAL(counts)
#define aot_exits AOT_GLOBAL(exits)
typedef struct {
  unsigned long entries, completions, resumes, runs;
  long long saved; /* less what starts and exits have cost */
} aot_count;
extern aot_count aot_counts[];
extern unsigned long aot_exits[];

#ifdef AOT_GEM_NAME
static const char *const aot_method_names[] = {AOT_METHOD_NAMES NULL}, *const aot_site_names[] = {AOT_SITE_NAMES NULL};
static const char *const aot_dep_names[] = {AOT_DEP_NAMES NULL};
static uint8_t aot_unmet[sizeof aot_dep_names / sizeof(char *)];
static unsigned long aot_declined[sizeof aot_method_names / sizeof(char *)];
aot_count aot_counts[sizeof aot_method_names / sizeof(char *)];
unsigned long aot_exits[sizeof aot_site_names / sizeof(char *)];

/* Where counts go: to a file or, without one, to the end of a String. */
typedef struct {
  FILE *file;
  mrb_state *mrb;
  mrb_value text;
} aot_sink;

static void
aot_put(const aot_sink *out, const char *text)
{
  if (out->file)
    fputs(text, out->file);
  else
    mrb_str_cat_cstr(out->mrb, out->text, text);
}

/* A small C library's printf has no long long. */
static void
aot_put_count(const aot_sink *out, const char *key, unsigned long long count)
{
  char digits[24], *first = digits + sizeof digits - 1;
  *first = '\0';
  do {
    *--first = (char)('0' + count % 10);
    count /= 10;
  } while (count > 0);
  aot_put(out, key);
  aot_put(out, first);
}

static void
aot_put_stats(const aot_sink *out)
{
  const char *comma = "";
  aot_put(out, "{\"gem\":" AOT_GEM_NAME ",\"methods\":[");
  for (int i = 0; aot_method_names[i]; i++) {
    aot_put(out, i ? ",{\"name\":" : "{\"name\":");
    aot_put(out, aot_method_names[i]);
    aot_put_count(out, ",\"entries\":", aot_counts[i].entries);
    aot_put_count(out, ",\"completions\":", aot_counts[i].completions);
    aot_put_count(out, ",\"declined\":", aot_declined[i] - aot_counts[i].entries);
    aot_put_count(out, ",\"resumes\":", aot_counts[i].resumes);
    aot_put_count(out, ",\"inlined\":", aot_counts[i].runs - aot_counts[i].entries);
    aot_put_count(out, ",\"saved\":", aot_counts[i].saved > 0 ? (unsigned long long)aot_counts[i].saved : 0);
    aot_put(out, "}");
  }
  aot_put(out, "],\"exits\":[");
  for (int i = 0; aot_site_names[i]; i++) {
    if (!aot_exits[i]) continue;
    aot_put(out, comma);
    aot_put(out, "{");
    aot_put(out, aot_site_names[i]);
    aot_put_count(out, ",\"count\":", aot_exits[i]);
    aot_put(out, "}");
    comma = ",";
  }
  aot_put(out, "],\"unmet\":[");
  comma = "";
  for (int i = 0; aot_dep_names[i]; i++) {
    if (!aot_unmet[i]) continue;
    aot_put(out, comma);
    aot_put(out, aot_dep_names[i]);
    comma = ",";
  }
  aot_put(out, "]}\n");
}

#define AOT_STATS_PREFIX "mrbaot-stats: "

static void
aot_write_stats(void)
{
  const char *path = getenv("MRBAOT_STATS_FILE");
  aot_sink out = {path ? fopen(path, "a") : stderr, NULL, mrb_nil_value()};
  if (!out.file) return;
  aot_put(&out, path ? "" : AOT_STATS_PREFIX);
  aot_put_stats(&out);
  if (path) fclose(out.file);
}

/* The libraries that count, for Mrbaot.stats. The linker keeps one copy of the list's head. */
typedef struct aot_counter {
  void (*put)(const aot_sink *out);
  const struct aot_counter *next;
} aot_counter;
MRB_BEGIN_DECL
__attribute__((weak)) const aot_counter *mrbaot_counters;
MRB_END_DECL

static mrb_value
aot_stats_text(mrb_state *mrb, mrb_value self)
{
  aot_sink out = {NULL, mrb, mrb_str_new_lit(mrb, "")};
  (void)self;
  for (const aot_counter *counter = mrbaot_counters; counter; counter = counter->next) {
    aot_put(&out, AOT_STATS_PREFIX);
    counter->put(&out);
  }
  return out.text;
}

/* Under mrbaot's own commands Ruby sees nothing of the counts, so that it runs as it does without them. */
static void
aot_start_stats(mrb_state *mrb)
{
  static aot_counter counter;
  if (!counter.put) {
    counter.put = aot_put_stats;
    counter.next = mrbaot_counters;
    mrbaot_counters = &counter;
    atexit(aot_write_stats);
  }
#ifndef MRBAOT_STATS_UNSEEN
  mrb_define_class_method(mrb, mrb_define_module(mrb, "Mrbaot"), "stats", aot_stats_text, MRB_ARGS_NONE());
#else
  (void)mrb, (void)aot_stats_text;
#endif
}
#endif

#define AOT_UNMET aot_unmet
#define AOT_EAGER_IF_COUNTED AOT_IS_EAGER
#define AOT_COUNT(what, method) (void)aot_counts[method].what++
#define AOT_COUNT_SAVED(method, instructions) (void)(aot_counts[method].saved += (instructions))
#define AOT_COUNT_CALL(method) (void)aot_declined[method]++
#define AOT_COUNT_EXIT(site) (void)aot_exits[site]++
#else
#define AOT_UNMET NULL
#define AOT_EAGER_IF_COUNTED 0
#define aot_start_stats(mrb) (void)0
#define AOT_COUNT(what, method) (void)0
#define AOT_COUNT_SAVED(method, instructions) (void)0
#define AOT_COUNT_CALL(method) (void)0
#define AOT_COUNT_EXIT(site) (void)0
#endif

/* A call from native code is neither an entry nor a way back. */
#define AOT_COUNT_START(point, method, entry_cost, way_back_cost) \
  ((point) == AOT_CALLED_BY_VM      ? (AOT_COUNT(entries, method), AOT_COUNT_SAVED(method, -(entry_cost))) \
   : (point) == AOT_CALLED_NATIVELY ? (void)0 \
                                    : (AOT_COUNT(resumes, method), AOT_COUNT_SAVED(method, -(way_back_cost))))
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
