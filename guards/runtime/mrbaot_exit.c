/* The way out. Each native function on the C stack has left a record in its part of the window:
   the offset of a recipe, its roots, then logged words. The recipes turn those into the frames that the VM would have
   had. */
#include "mrbaot_private.h"
#include <mruby/opcode.h>

typedef const uint8_t *cursor;
#define next(at) ((int)aot_next_number(at))

/* The head of a recipe. */
typedef struct {
  int advance; /* words to the callee's record; 0 in the innermost */
  int frames;  /* that it pushes */
  int shift;   /* registers from its first frame to the callee's */
  int extent;  /* registers that its frames reach */
  int made;    /* objects that it makes */
  int cost;
  int roots, words;
  cursor kinds, commands;
} recipe;

static recipe
read_recipe(const aot_gem *gem, int32_t offset)
{
  cursor at = gem->recipes + offset;
  int flags = next(&at);
  recipe r;
  r.cost = flags & AOT_UNPLANNED ? AOT_DEBT_EXIT : 0;
  r.words = flags / AOT_WORDS_UNIT;
  r.roots = next(&at);
  r.extent = next(&at);
  r.frames = (flags & AOT_HAS_FRAMES ? next(&at) : 0) + !!(flags & AOT_HAS_CALLEE);
  r.advance = flags & AOT_HAS_CALLEE ? next(&at) : 0;
  r.shift = flags & AOT_HAS_CALLEE ? next(&at) : 0;
  r.made = flags & AOT_HAS_MADE ? next(&at) : 0;
  r.kinds = at; /* two to a byte */
  r.commands = at + (r.words + 1) / 2;
  return r;
}

int
mrbaot_exit_cost(const aot_state *S, const mrb_value *log)
{
  for (;;) {
    recipe r = read_recipe(S->gem, ((const aot_word *)log)->small);
    if (!r.advance) return r.cost;
    log += AOT_SLOTS(r.advance);
  }
}

/* ---- first the words become values, so that the GC may see them ---- */

typedef struct {
  const aot_gem *gem;
  mrb_value *log, *end;
  int frames, extent, made;
} survey;

/* A character's bytes as a small Integer: its String is made by the recipe. Of four bytes, the first two bits are
 * known. */
static mrb_value
pack_char(int32_t c)
{
  return c == AOT_NO_CHAR ? mrb_nil_value() : mrb_fixnum_value(c & 0x3fffffff);
}

static int32_t
unpack_char(mrb_value v)
{
  return mrb_nil_p(v) ? AOT_NO_CHAR : (int32_t)((uint32_t)mrb_fixnum(v) | (mrb_fixnum(v) > 0xffffff ? 0xc0000000u : 0));
}

static mrb_value
box(mrb_state *mrb, int kind, aot_word word)
{
  switch (kind) {
  case AOT_WORD_INTEGER_OR_NIL:
    return word.integer == AOT_NO_INTEGER ? mrb_nil_value() : mrbaot_box_integer(mrb, word.integer);
  case AOT_WORD_INTEGER: return mrbaot_box_integer(mrb, word.integer);
#ifndef MRB_NO_FLOAT
  case AOT_WORD_FLOAT: return mrb_float_value(mrb, word.number);
#endif
  case AOT_WORD_BOOL: return mrb_bool_value(word.small != 0);
  case AOT_WORD_OBJECT: return mrb_obj_value(word.pointer);
  case AOT_WORD_CHAR: return pack_char(word.small);
  default: return word.boxed;
  }
}

static void
store_word(mrb_value *at, mrb_value v)
{
  for (int i = 0; i < AOT_WORD_SLOTS; i++) at[i] = v;
}

static mrb_value
box_words(mrb_state *mrb, void *data)
{
  survey *s = (survey *)data;
  int arena = mrb_gc_arena_save(mrb), base = 0;
  for (mrb_value *record = s->log;;) {
    int32_t offset = ((const aot_word *)record)->small;
    recipe r = read_recipe(s->gem, offset);
    store_word(record, mrb_fixnum_value(offset));
    for (int i = 0; i < r.words; i++) {
      mrb_value *word = record + AOT_SLOTS(1 + r.roots + i);
      store_word(word, box(mrb, r.kinds[i / 2] >> i % 2 * 4 & 15, *(const aot_word *)word));
      mrb_gc_arena_restore(mrb, arena);
    }
    if (base + r.extent > s->extent) s->extent = base + r.extent;
    if (r.made > s->made) s->made = r.made;
    s->frames += r.frames;
    s->end = record + AOT_SLOTS(1 + r.roots + r.words);
    if (!r.advance) return mrb_nil_value();
    base += r.shift;
    record += AOT_SLOTS(r.advance);
  }
}

/* A few words need an object. No collection may start while raw words lie on the stack. */
static survey
take_log(aot_state *S, mrb_value *log)
{
  mrb_state *mrb = S->mrb;
  survey s = {S->gem, log, log, 0, 0, 0};
  mrb_bool was_disabled = mrb->gc.disabled, failed;
  mrb->gc.disabled = TRUE;
  mrb_value error = mrb_protect_error(mrb, box_words, &s, &failed);
  mrb->gc.disabled = was_disabled;
  if (failed) {
    for (mrb_value *slot = log; slot < mrb->c->stend; slot++) *slot = mrb_nil_value();
    mrb_exc_raise(mrb, error);
  }
  return s;
}

/* ---- frames ---- */

/* Positions are offsets, because making an object may move the stack and the frames. */
typedef struct {
  aot_state *S;
  cursor at;
  ptrdiff_t record, made, next_made; /* in the stack */
  ptrdiff_t first, current;          /* frames: of this record, and the one being filled */
  int command;
  struct RObject *error; /* from making an object; after it none is made, and nil stands in */
} builder;

#define STACK(b) ((b)->S->mrb->c->stbase)
#define FRAME(b, index) ((b)->S->mrb->c->cibase + (index))

static struct RClass *
class_at(const builder *b, uint32_t index)
{
  return AOT_PART(b->S, struct RClass *, classes)[index];
}

static mrb_value
operand(builder *b)
{
  uint32_t code = aot_next_number(&b->at), n = code / AOT_OPERAND_KINDS;
  switch (code % AOT_OPERAND_KINDS) {
  case AOT_IS_WORD: return STACK(b)[b->record + AOT_SLOTS(n)];
  case AOT_IS_MADE: return STACK(b)[b->made + n];
  case AOT_IS_SPECIAL: return n == AOT_NIL ? mrb_nil_value() : mrb_bool_value(n == AOT_TRUE);
  case AOT_IS_SMALL: return mrb_fixnum_value(n & 1 ? -(mrb_int)(n >> 1) - 1 : (mrb_int)(n >> 1));
  case AOT_IS_SYMBOL: return mrb_symbol_value(aot_symbol(b->S, (int)n));
  default: return mrb_obj_value(class_at(b, n));
  }
}

static mrb_callinfo *
open_frame(builder *b)
{
  mrb_callinfo *ci = FRAME(b, ++b->current);
  ci->stack = ci[-1].stack + aot_next_number(&b->at);
  int arguments = next(&b->at);
  ci->n = (arguments >> 1) & 15;
  aot_set_keywords(ci, arguments & 1);
  return ci;
}

/* These two give 0, and take the frame back, if it lacks its receiver. */
static int
open_method(builder *b)
{
  mrb_callinfo *ci = open_frame(b);
  const aot_dep *dep = &b->S->gem->deps[aot_next_number(&b->at)];
  mrb_value receiver = operand(b);
  if (b->error && mrb_nil_p(receiver)) return b->current--, 0;
  struct RClass *c = mrb_class(b->S->mrb, receiver);
  mrbaot_lookup(b->S, dep, &c);
  ci->u.target_class = c;
  ci->mid = aot_symbol(b->S, dep->name);
  return 1;
}

static int
open_block(builder *b)
{
  mrb_callinfo *ci = open_frame(b);
  mrb_value block = operand(b);
  if (mrb_nil_p(block)) return b->current--, 0;
  const struct RProc *p = mrb_proc_ptr(block);
  ci->proc = p;
  ci->mid = p->e.env->mid;
  ci->u.target_class = p->e.env->c;
  return 1;
}

/* A frame that came back from the VM keeps its proc, which its closures know it by. */
static void
take_body(builder *b, int wants_hooks)
{
  int body = next(&b->at), pc = next(&b->at);
  if (!FRAME(b, b->current)->proc) {
    const struct RProc *shadow = wants_hooks ? mrbaot_shadow(b->S, body) : NULL;
    FRAME(b, b->current)->proc = shadow ? shadow : aot_body_proc(b->S, body);
  }
  mrb_callinfo *ci = FRAME(b, b->current);
  const mrb_irep *irep = ci->proc->body.irep;
  ci->pc = irep->iseq + pc;
  for (int i = 0; i < irep->nlocals; i++) ci->stack[i] = mrb_nil_value();
}

static void
go_to_hook(builder *b)
{
  int body = next(&b->at), hook = next(&b->at), offset = next(&b->at);
  const mrb_irep *irep = FRAME(b, b->current)->proc->body.irep;
  if (irep == mrbaot_irep(b->S, body) || !mrbaot_shadow(b->S, body)) return;
  FRAME(b, b->current)->pc = irep->iseq + mrbaot_stub_pc(b->S, body, hook) + offset;
}

static mrb_value
make_closure(builder *b)
{
  mrb_state *mrb = b->S->mrb;
  ptrdiff_t home = b->first + aot_next_number(&b->at);
  int body = next(&b->at), wants_hooks = next(&b->at), is_lambda = next(&b->at);
  const struct RProc *shadow = wants_hooks ? mrbaot_shadow(b->S, body) : NULL;
  mrb_callinfo *ci = FRAME(b, home);
  struct REnv *env = mrb_vm_ci_env(ci);
  if (!env) {
    ci->u.env = env = mrb_env_new(mrb, mrb->c, ci, ci->proc->body.irep->nlocals, ci->stack, ci->u.target_class);
    if (MRB_PROC_ENV_P(ci->proc) && !ci->proc->e.env->cxt) env->mid = ci->proc->e.env->mid;
  }
  struct RProc *p = mrb_proc_new(mrb, shadow ? shadow->body.irep : mrbaot_irep(b->S, body));
  p->upper = ci->proc;
  p->e.env = env;
  p->flags |= MRB_PROC_ENVSET | (is_lambda ? MRB_PROC_STRICT : 0);
  return mrb_obj_value(p);
}

static mrb_value
make_slice(builder *b)
{
  mrb_value string = operand(b), first = operand(b), count = operand(b), fold = operand(b);
  return mrb_nil_p(count)
             ? count
             : mrbaot_slice(b->S->mrb, string, mrb_integer(first), mrb_integer(count), (int)mrb_fixnum(fold));
}

static mrb_value
make(mrb_state *mrb, void *data)
{
  builder *b = (builder *)data;
  int command = b->command;
  if (command == AOT_DO_CLOSURE) return make_closure(b);
  if (command == AOT_DO_SLICE) return make_slice(b);
  if (command == AOT_DO_CHAR) return mrbaot_box_char(mrb, unpack_char(operand(b)));
  if (command == AOT_DO_SYMBOL_PROC) return mrb_funcall_argv(mrb, operand(b), mrb_intern_cstr(mrb, "to_proc"), 0, NULL);

  uint32_t count = aot_next_number(&b->at);
  mrb_value made, first;
  switch (command) {
  case AOT_DO_STRING:
    b->at += count + 1;
    return mrb_str_new_static(mrb, (const char *)b->at - count - 1, (mrb_int)count);
  case AOT_DO_ARRAY:
    made = mrb_ary_new_capa(mrb, (mrb_int)count);
    while (count--) mrb_ary_push(mrb, made, operand(b));
    return made;
  case AOT_DO_HASH:
    made = mrb_hash_new_capa(mrb, (mrb_int)count);
    while (count--) first = operand(b), mrb_hash_set(mrb, made, first, operand(b));
    return made;
  case AOT_DO_RANGE: first = operand(b); return mrb_range_new(mrb, first, operand(b), count != 0);
  default:
    made = mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_OBJECT, mrb_class_ptr(operand(b))));
    while (count--) first = operand(b), mrb_iv_set(mrb, made, mrb_symbol(first), operand(b));
    return made;
  }
}

static mrb_value
try_to_make(builder *b, int command)
{
  int length = next(&b->at);
  cursor end = b->at + length;
  mrb_bool failed = FALSE;
  b->command = command;
  mrb_value made = b->error ? mrb_nil_value() : mrb_protect_error(b->S->mrb, make, b, &failed);
  if (failed) b->error = mrb_obj_ptr(made); /* the VM keeps its NoMemoryError alive */
  b->at = end;
  return failed ? mrb_nil_value() : made;
}

/* Gives 0 if a frame could not be opened. */
static int
follow(builder *b)
{
  mrb_state *mrb = b->S->mrb;
  int arena = mrb_gc_arena_save(mrb);
  for (int command; (command = next(&b->at)) != AOT_DO_END; mrb_gc_arena_restore(mrb, arena)) {
    mrb_value v;
    switch (command) {
    case AOT_DO_METHOD:
      if (!open_method(b)) return 0;
      break;
    case AOT_DO_BLOCK:
      if (!open_block(b)) return 0;
      break;
    case AOT_DO_BODY:
    case AOT_DO_HOOKED_BODY: take_body(b, command == AOT_DO_HOOKED_BODY); break;
    case AOT_DO_HOOK: go_to_hook(b); break;
    case AOT_DO_ALIAS: aot_take_original_name(b->S, FRAME(b, b->current), next(&b->at)); break;
    case AOT_DO_GIVE_BLOCK:
      v = operand(b);
      if (b->S->gem->at_block && mrb_proc_p(v))
        *(struct RProc **)(void *)((char *)FRAME(b, b->current) + b->S->gem->at_block) = mrb_proc_ptr(v);
      break;
    default:
      v = command < AOT_DO_SET ? try_to_make(b, command) : operand(b);
      *(command < AOT_DO_SET ? STACK(b) + b->next_made++ : FRAME(b, b->current)->stack + (command - AOT_DO_SET)) = v;
    }
  }
  return 1;
}

/* Raises in the frames that were made, so that their rescue and ensure clauses run. Without a loop of the VM
   to catch it, this leaves a frame that raises as soon as one starts. */
static AOT_COLD void
fail(mrb_state *mrb, struct RObject *error, int needs_loop)
{
  static const mrb_code code[] = {OP_RAISEIF, 0};
  static mrb_irep irep;
  static struct RProc raiser; /* it is never white, so the GC passes over it */
  mrb_callinfo *ci = aot_push_blank(mrb->c, mrb->c->ci->stack + mrb->c->ci->proc->body.irep->nregs);
  *ci->stack = mrb_obj_value(error);
  if (!needs_loop) mrb_exc_raise(mrb, *ci->stack);
  irep.nlocals = irep.nregs = 1;
  irep.ilen = sizeof code;
  irep.iseq = ci->pc = code;
  raiser.tt = MRB_TT_PROC;
  raiser.body.irep = &irep;
  ci->proc = &raiser;
  ci->u.target_class = mrb->object_class;
}

void
mrbaot_rebuild(aot_state *S, ptrdiff_t root, mrb_value *log)
{
  enum { SPARE = 8 };
  mrb_state *mrb = S->mrb;
  struct mrb_context *c = mrb->c;
  survey s = take_log(S, log);

  /* Until the frames are whole, the top one lies above the log, which moves clear of their registers. */
  ptrdiff_t base = c->cibase[root].stack - c->stbase, from = log - c->stbase, length = s.end - log;
  ptrdiff_t to = base + s.extent > from ? base + s.extent : from, top = to + length + s.made;
  c->ci = c->cibase + root;
  aot_push_blank(c, s.end);
  if (c->stbase + top + SPARE >= c->stend) mrb_stack_extend(mrb, top + SPARE - (from + length));
  memmove(c->stbase + to, c->stbase + from, (size_t)length * sizeof(mrb_value));
  c->ci->stack = c->stbase + top;
  mrbaot_reserve_frames(mrb, root + s.frames + 2);
  for (int i = 0; i < s.frames; i++) aot_push_blank(c, c->stbase + top);

  builder b = {S, NULL, to, to + length, 0, root, root, 0, NULL};
  int needs_loop = !c->cibase[root].proc && c->cibase[root].cci != AOT_FROM_VM;
  for (;;) {
    recipe r = read_recipe(S->gem, (int32_t)mrb_fixnum(c->stbase[b.record]));
    b.at = r.commands;
    b.next_made = b.made;
    b.first = b.current;
    if (!follow(&b)) break;
    if (!r.advance) {
      c->cibase[b.current].pc += b.error != NULL; /* an instruction raises from past its first byte */
      break;
    }
    b.record += AOT_SLOTS(r.advance);
  }
  c->ci = c->cibase + b.current;
  if (AOT_RARE(b.error)) fail(mrb, b.error, needs_loop);
}
