/* Notices redefinitions in a VM without the hooks.

   A witness is a piece of the VM's memory, and a copy of what it held when a fact was checked. For a constant, that is
   part of a class's table of variables. For a method, it is a canary: an entry in the method cache that no lookup can
   match, and that the VM clears along with the real ones. A real entry may take a canary's place, which only costs a
   new check; the next canary then goes elsewhere. */
#include "mrbaot_private.h"

#ifdef MRBAOT_HAS_WITNESSES

typedef uintptr_t __attribute__((may_alias)) any_word;

typedef struct {
  const any_word *at;
  uintptr_t was; /* for a span, its size in bytes */
} witness;

/* Words fill the cells from the front, each after those that show its address to be valid still.
   Spans fill them from the back, each above its copy, and are compared after all the words. */
struct aot_witnesses {
  witness *words_end, *spans, *end;
  uint32_t questions, next_review;
  uint8_t is_full, has_canary;
  witness cells[1];
};

enum { FIRST_CELLS = 128, MOST_WORDS_OF_KEYS = 4 };
enum { NO_NAME = 0x3fffffff }; /* not the number of any symbol that is looked up */

/* Code that ran once leaves witnesses that nothing needs. So a new epoch is started now and then, ever more rarely. */
enum { FIRST_REVIEW = 1024, REVIEW_FACTOR = 16 };

/* Up to this many words cost less than native code gains by a call, and each further one about this much. */
enum { FREE_WORDS = 50, COST_OF_WORD = 4 };

static struct {
  uint8_t shows_changes;  /* a definition clears the entries of its name, and an include clears all */
  uint8_t clears_all;     /* a definition does too */
  uint8_t shows_removals; /* otherwise the first word of the table of methods does */
} cache_findings;

/* ---- the VM's ways ---- */

static void
plant_for_test(mrb_state *mrb, mrb_sym name)
{
  memset(mrb->cache, 0, sizeof *mrb->cache);
  mrb->cache[0].c = (struct RClass *)(void *)&cache_findings;
  mrb->cache[0].mid = name;
}

static int
was_cleared(mrb_state *mrb)
{
  int is_empty = mrb->cache[0].c == NULL;
  int was_taken = !is_empty && mrb->cache[0].c != (struct RClass *)(void *)&cache_findings;
  mrb->cache[0].c = NULL;
  return is_empty || was_taken;
}

void
mrbaot_test_witnesses(mrb_state *mrb, struct RClass *m, struct RClass *included, mrb_func_t function)
{
  const mrb_sym name = 1;
  plant_for_test(mrb, NO_NAME);
  mrb_define_method_id(mrb, m, name, function, MRB_ARGS_ANY());
  cache_findings.clears_all = (uint8_t)was_cleared(mrb);
  plant_for_test(mrb, name);
  mrb_define_method_id(mrb, m, name, function, MRB_ARGS_ANY());
  int shows_definitions = was_cleared(mrb);

  uintptr_t table = *(const any_word *)m->mt;
  plant_for_test(mrb, name);
  mrb_remove_method(mrb, m, name);
  cache_findings.shows_removals = !cache_findings.clears_all && mrb->cache[0].c == NULL;
  int counts_removals = cache_findings.clears_all && table != *(const any_word *)m->mt;

  plant_for_test(mrb, NO_NAME);
  mrb_include_module(mrb, m, included);
  int shows_includes = was_cleared(mrb);
  cache_findings.shows_changes =
      shows_definitions && shows_includes && (cache_findings.shows_removals || counts_removals);
}

/* ---- the list ---- */

static int
is_own_mark(const aot_witnesses *w, const void *mark)
{
  return (uintptr_t)mark >= (uintptr_t)w->cells && (uintptr_t)mark < (uintptr_t)w->end;
}

void
mrbaot_dismiss_witnesses(aot_state *S)
{
  aot_witnesses *w = S->facts.witnesses;
  for (int i = 0; w->has_canary && i < MRB_METHOD_CACHE_SIZE; i++) {
    if (is_own_mark(w, S->mrb->cache[i].c0)) memset(&S->mrb->cache[i], 0, sizeof *S->mrb->cache);
  }
  w->has_canary = 0;
  w->words_end = w->cells;
  w->spans = w->end;
}

void
mrbaot_prepare_witnesses(aot_state *S)
{
  aot_witnesses *w = S->facts.witnesses;
  if (mrbaot_findings.counter_works || !cache_findings.shows_changes) return;
  int has_outgrown = w && w->is_full && w->words_end == w->cells;
  if (w && !has_outgrown) return;

  size_t cells = w ? 2 * (size_t)(w->end - w->cells) : (size_t)FIRST_CELLS;
  mrb_value bytes = mrbaot_hidden(mrb_str_new(S->mrb, NULL, (mrb_int)(sizeof *w + cells * sizeof(witness))));
  mrbaot_keep(S, mrb_ptr(bytes));
  w = (aot_witnesses *)(void *)RSTRING_PTR(bytes);
  memset(w, 0, sizeof *w);
  w->next_review = FIRST_REVIEW;
  w->words_end = w->cells;
  w->spans = w->end = w->words_end + cells;
  S->facts.witnesses = w;
}

static size_t
cells_for(size_t bytes)
{
  return (bytes + sizeof(witness) - 1) / sizeof(witness);
}

static int
has_room(aot_witnesses *w, size_t cells)
{
  w->is_full |= (size_t)(w->spans - w->words_end) < cells;
  return !w->is_full;
}

static void
add_words(aot_witnesses *w, const void *start, size_t bytes)
{
  const any_word *end = (const any_word *)start + bytes / sizeof(any_word);
  for (const any_word *at = (const any_word *)start; at < end; at++) {
    witness *known = w->cells;
    while (known < w->words_end && (known->at != at || known->was != *at)) known++;
    if (known < w->words_end || !has_room(w, 1)) continue;
    known->at = at;
    known->was = *at;
    w->words_end++;
  }
}

static void
add_span(aot_witnesses *w, const void *start, size_t bytes)
{
  for (const witness *span = w->end; span > w->spans; span -= 1 + cells_for(span[-1].was)) {
    if (span[-1].at == start) return;
  }
  if (!has_room(w, 1 + cells_for(bytes))) return;
  w->spans[-1].at = (const any_word *)start;
  w->spans[-1].was = bytes;
  w->spans -= 1 + cells_for(bytes);
  memcpy(w->spans, start, bytes);
}

static int
all_agree(const aot_witnesses *w)
{
#pragma GCC unroll 8
  for (const witness *word = w->cells; word < w->words_end; word++) {
    if (*word->at != word->was) return 0;
  }
  for (const witness *span = w->end; span > w->spans;) {
    const witness *head = span - 1;
    span = head - cells_for(head->was);
    if (memcmp(head->at, span, head->was) != 0) return 0;
  }
  return 1;
}

void
mrbaot_question_witnesses(aot_state *S)
{
  aot_witnesses *w = S->facts.witnesses;
  ptrdiff_t words = w->words_end - w->cells;
  if (AOT_RARE(words > FREE_WORDS) && S->owed < AOT_DEBT_LIMIT) S->owed += (int32_t)(words - FREE_WORDS) * COST_OF_WORD;
  if (AOT_RARE(++w->questions == w->next_review))
    w->next_review *= REVIEW_FACTOR;
  else if (AOT_LIKELY(!w->is_full && all_agree(w)))
    return;
  mrbaot_dismiss_witnesses(S);
  mrbaot_move_epoch();
}

/* ---- canaries ---- */

/* Each has the address of its witness as a mark, so that no other can be taken for it. */
static void
plant(aot_state *S, const struct RClass *c, mrb_sym name)
{
  aot_witnesses *w = S->facts.witnesses;
  struct mrb_cache_entry *first = S->mrb->cache, *chosen = NULL;
  for (int i = 0; i < MRB_METHOD_CACHE_SIZE; i++) {
    /* Where the cache is full, each epoch tries another place. */
    struct mrb_cache_entry *e = first + (i + mrbaot_epoch / 2) % MRB_METHOD_CACHE_SIZE;
    int is_canary = e->c && is_own_mark(w, e->c0);
    if (is_canary && e->mid == name && e->c == (c ? c : e->c0)) return;
    if (!is_canary && (!chosen || (chosen->c && !e->c))) chosen = e;
  }
  w->is_full |= !chosen;
  if (!has_room(w, 2)) return;

  memset(chosen, 0, sizeof *chosen);
  chosen->c0 = (struct RClass *)(void *)w->words_end;
  chosen->c = c ? (struct RClass *)c : chosen->c0;
  chosen->mid = name;
  add_words(w, &chosen->c, sizeof chosen->c);
  if (c) add_words(w, &chosen->c0, sizeof chosen->c0);
  w->has_canary = 1;
}

static int
is_kept_alive(const aot_state *S, const struct RClass *c)
{
  struct RClass *const *classes = AOT_PART(S, struct RClass *, classes);
  for (int i = 0; i < S->gem->n_classes; i++) {
    if (classes[i] == c) return 1;
  }
  return 0;
}

/* The VM clears the entries of a class that it frees. */
void
mrbaot_witness_class(aot_state *S, const struct RClass *c)
{
  if (!S->facts.witnesses->has_canary) plant(S, NULL, NO_NAME);
  if (c && !is_kept_alive(S, c)) plant(S, c, NO_NAME);
}

void
mrbaot_witness_method(aot_state *S, const struct RClass *c, const struct RClass *owner, mrb_sym name)
{
  mrbaot_witness_class(S, c);
  if (!cache_findings.clears_all) plant(S, NULL, name);
  if (!cache_findings.shows_removals && owner && owner->mt) add_words(S->facts.witnesses, owner->mt, sizeof(any_word));
}

/* ---- variables ---- */

/* Gives true if the class has the name. */
static int
witness_table(aot_witnesses *w, const struct RClass *link, mrb_sym name, int is_constant)
{
  const struct RClass *c = mrbaot_link_owner(link);
  const aot_table *table = (const aot_table *)c->iv;
  add_words(w, &c->iv, sizeof c->iv);
  if (!table) return 0;
  add_words(w, table, sizeof *table);
  if (!table->values) return 0;

  size_t bytes = (size_t)aot_table_extent(table) * sizeof(mrb_sym);
  int is_few_words = bytes % sizeof(any_word) == 0 && bytes <= MOST_WORDS_OF_KEYS * sizeof(any_word);
  if (is_few_words)
    add_words(w, aot_table_keys(table), bytes);
  else
    add_span(w, aot_table_keys(table), bytes);

  aot_place place = AOT_EMPTY;
  const mrb_value *value = mrbaot_find_in_table(table, name, &place);
  if (value != &mrbaot_unset && is_constant) add_words(w, value, sizeof *value);
  return value != &mrbaot_unset;
}

/* A module's or a prepended class's constant may be passed over, so only another ends the search. */
static int
witness_ancestors(aot_witnesses *w, const struct RClass *c, mrb_sym name)
{
  for (; c; c = c->super) {
    int is_surely_seen = c->tt != MRB_TT_ICLASS && !(c->flags & MRB_FL_CLASS_IS_PREPENDED);
    if (witness_table(w, c, name, 1) && is_surely_seen) return 1;
  }
  return 0;
}

void
mrbaot_witness_variable(aot_state *S, const struct RClass *c, mrb_sym name, int is_constant)
{
  mrbaot_witness_class(S, c);
  for (; c; c = c->super) witness_table(S->facts.witnesses, c, name, is_constant);
}

/* VMs differ in the order of their search, so this covers each that they have. */
void
mrbaot_witness_scope(aot_state *S, const struct RProc *scope, mrb_sym name)
{
  aot_witnesses *w = S->facts.witnesses;
  const struct RClass *object = S->mrb->object_class;
  const struct RClass *innermost = MRB_PROC_TARGET_CLASS(scope);
  const struct RClass *home = mrbaot_attached_class(S, innermost);
  mrbaot_witness_class(S, NULL);
  if (home) witness_table(w, home, name, 1);
  for (const struct RProc *p = scope; p; p = p->upper) {
    const struct RClass *c = MRB_PROC_TARGET_CLASS(p);
    if (c && c != object && witness_table(w, c, name, 1) && c->tt != MRB_TT_ICLASS) return;
  }
  if (innermost != home) witness_ancestors(w, innermost, name);
  witness_ancestors(w, home, name);
  witness_ancestors(w, object, name);
}

#endif
