/* The first step of an exit. Each native function on the C stack has left a record in its part of the window: the
   offset of a recipe, its roots, then logged words. Here those words become values, so that the GC may see them. */
#include "mrbaot_log.h"

void
mrbaot_read_recipe(const aot_gem *gem, int32_t offset, aot_recipe *head)
{
  const uint8_t *at = gem->recipes + offset;
  uint32_t flags = aot_next_number(&at);
  aot_recipe r;
  r.cost = flags & AOT_UNPLANNED ? AOT_DEBT_EXIT : 0;
  r.words = (int)(flags / AOT_WORDS_UNIT);
  r.roots = (int)aot_next_number(&at);
  r.extent = (int)aot_next_number(&at);
  r.frames = (flags & AOT_HAS_FRAMES ? (int)aot_next_number(&at) : 0) + !!(flags & AOT_HAS_CALLEE);
  r.has_call = flags & AOT_HAS_CALL;
  r.advance = flags & (AOT_HAS_CALLEE | AOT_HAS_CALL) ? (int)aot_next_number(&at) : 0;
  r.shift = r.advance ? (int)aot_next_number(&at) : 0;
  r.made = flags & AOT_HAS_MADE ? (int)aot_next_number(&at) : 0;
  r.kinds = at; /* two to a byte */
  r.commands = at + (unsigned)(r.words + 1) / 2;
  *head = r;
}

/* A character's bytes as a small Integer: its String is made by the recipe. Of four bytes, the first two bits are
 * known. */
static mrb_value
pack_char(int32_t c)
{
  return c == AOT_NO_CHAR ? mrb_nil_value() : mrb_fixnum_value(c & 0x3fffffff);
}

typedef struct {
  int kind;
  aot_word word;
} number;

static mrb_value
box_number(mrb_state *mrb, void *data)
{
  const number *n = (const number *)data;
#ifndef MRB_NO_FLOAT
  if (n->kind == AOT_WORD_FLOAT) return mrb_float_value(mrb, n->word.number);
#endif
  return mrbaot_box_integer(mrb, n->word.integer);
}

#if defined(MRB_NO_BOXING) && defined(MRB_INT64)
enum { NUMBERS_ALLOCATE = 0 };
#else
enum { NUMBERS_ALLOCATE = 1 };
#endif

/* A few numbers need an object. No collection may start while raw words lie on the stack. */
static mrb_value
box_with_care(mrb_state *mrb, number n, mrb_value *log)
{
  if (!NUMBERS_ALLOCATE) return box_number(mrb, &n);
  int arena = mrb_gc_arena_save(mrb);
  mrb_bool was_disabled = mrb->gc.disabled, failed;
  mrb->gc.disabled = TRUE;
  mrb_value boxed = mrb_protect_error(mrb, box_number, &n, &failed);
  mrb->gc.disabled = was_disabled;
  if (failed) {
    for (mrb_value *slot = log; slot < mrb->c->stend; slot++) *slot = mrb_nil_value();
    mrb_exc_raise(mrb, boxed);
  }
  mrb_gc_arena_restore(mrb, arena);
  return boxed;
}

static mrb_value
box(mrb_state *mrb, int kind, aot_word word, mrb_value *log)
{
  switch (kind) {
  case AOT_WORD_BOXED: return word.boxed;
  case AOT_WORD_BOOL: return mrb_bool_value(word.small != 0);
  case AOT_WORD_OBJECT: return mrb_obj_value(word.pointer);
  case AOT_WORD_CHAR: return pack_char(word.small);
  case AOT_WORD_FLOAT: break;
  default:
    if (kind == AOT_WORD_INTEGER_OR_NIL && word.integer == AOT_NO_INTEGER) return mrb_nil_value();
    if (word.integer >= MRB_FIXNUM_MIN && word.integer <= MRB_FIXNUM_MAX)
      return mrb_fixnum_value((mrb_int)word.integer);
  }
  number n = {kind, word};
  return box_with_care(mrb, n, log);
}

static void
store_word(mrb_value *at, mrb_value v)
{
  for (int i = 0; i < AOT_WORD_SLOTS; i++) at[i] = v;
}

void
mrbaot_take_log(aot_state *S, mrb_value *log, aot_survey *s)
{
  s->log = log;
  s->frames = s->extent = s->made = s->has_calls = s->ending = 0;
  s->refill = S->refill;
  S->refill.locals = 0;
  int base = 0, cost_of_callers = 0;
  aot_recipe later, *r = &s->first;
  for (mrb_value *record = log;; r = &later) {
    int32_t offset = ((const aot_word *)record)->small;
    mrbaot_read_recipe(S->gem, offset, r);
    store_word(record, mrb_fixnum_value(offset));
    mrb_value *word = record + AOT_SLOTS(1 + r->roots);
    for (unsigned i = 0; i < (unsigned)r->words; i++, word += AOT_WORD_SLOTS)
      store_word(word, box(S->mrb, r->kinds[i / 2] >> i % 2 * 4 & 15, *(const aot_word *)word, log));
    if (base + r->extent > s->extent) s->extent = base + r->extent;
    if (r->made > s->made) s->made = r->made;
    s->frames += r->frames;
    s->has_calls |= r->has_call;
    int onward = aot_slots_to_callee(r, record);
    if (!onward) {
      s->cost = r->cost ? r->cost + cost_of_callers : 0;
      s->end = word;
      if (!r->has_call) return;
      s->ending = (int)aot_state_of_call(record + AOT_SLOTS(r->advance));
      s->end = aot_call_registers(record + AOT_SLOTS(r->advance));
      if (s->refill.locals) s->end += s->refill.locals + 1;
      return;
    }
    s->frames += r->has_call != 0;
    cost_of_callers += r->has_call ? 2 * AOT_DEBT_EXIT : AOT_DEBT_EXIT / 2;
    base += r->shift;
    record += onward;
  }
}
