/* The second step of an exit: recipes turn the boxed records into the frames that the VM would have had. */
#include "mrbaot_log.h"

typedef const uint8_t *cursor;
#define next(at) ((int)aot_next_number(at))

/* ---- frames ---- */

/* Positions are offsets, because making an object may move the stack and the frames. */
typedef struct aot_builder {
  aot_state *S;
  struct mrb_context *c;
  cursor at;
  ptrdiff_t record, made, next_made; /* in the stack */
  ptrdiff_t first, current;          /* frames: of this record, and the one being filled */
  struct RClass *receivers_class;    /* of the method's frame that has just been opened */
  int follows_change;                /* a call has changed what lookups find, or they would find an override */
  int has_fillings;
  struct RObject *error; /* from making an object; after it none is made, and nil stands in */
} builder;

#define STACK(b) ((b)->c->stbase)
#define FRAME(b, index) ((b)->c->cibase + (index))

AOT_HELPER mrb_callinfo *
current_frame(const builder *b)
{
  return FRAME(b, b->current);
}

static struct RClass *
class_at(const builder *b, uint32_t index)
{
  return AOT_PART(b->S, struct RClass *, classes)[index];
}

static mrb_value
decode_operand(const builder *b, uint32_t code)
{
  uint32_t n = code / AOT_OPERAND_KINDS;
  switch (code % AOT_OPERAND_KINDS) {
  case AOT_IS_WORD: return STACK(b)[b->record + AOT_SLOTS(n)];
  case AOT_IS_MADE: return STACK(b)[b->made + n];
  case AOT_IS_SPECIAL: return n == AOT_NIL ? mrb_nil_value() : mrb_bool_value(n == AOT_TRUE);
  case AOT_IS_SMALL: return mrb_fixnum_value(n & 1 ? -(mrb_int)(n >> 1) - 1 : (mrb_int)(n >> 1));
  case AOT_IS_SYMBOL: return mrb_symbol_value(aot_symbol(b->S, (int)n));
  default: return mrb_obj_value(class_at(b, n));
  }
}

/* Most operands are words of the log. */
AOT_HELPER mrb_value
operand(builder *b)
{
  uint32_t code = aot_next_number(&b->at);
  if (!AOT_SAVES_FLASH && code % AOT_OPERAND_KINDS == AOT_IS_WORD)
    return STACK(b)[b->record + AOT_SLOTS(code / AOT_OPERAND_KINDS)];
  return decode_operand(b, code);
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
  struct RClass *c = aot_class_of(b->S->mrb, &receiver);
  b->receivers_class = c;
  ci->mid = aot_symbol(b->S, dep->name);
  /* While nothing has changed, this is the search that the send would have made, and it may use the VM's cache. */
  if (AOT_SAVES_FLASH || b->follows_change || (dep->flags & AOT_DEP_SUPER))
    mrbaot_lookup(b->S, dep, &c);
  else
    mrb_method_search_vm(b->S->mrb, &c, ci->mid);
  ci->u.target_class = c;
  return 1;
}

static void
take_closure(mrb_callinfo *ci, const struct RProc *closure)
{
  ci->proc = closure;
  ci->mid = closure->e.env->mid;
  ci->u.target_class = closure->e.env->c;
}

static int
open_block(builder *b)
{
  mrb_callinfo *ci = open_frame(b);
  mrb_value block = operand(b);
  if (mrb_nil_p(block)) return b->current--, 0;
  take_closure(ci, mrb_proc_ptr(block));
  return 1;
}

/* A call may have redefined a method that is still running, which `super` must go on from all the same. */
static struct RClass *
class_of_definition(struct RClass *c, const mrb_callinfo *ci)
{
  struct RClass *owner = MRB_PROC_TARGET_CLASS(ci->proc);
  if (!owner) return ci->u.target_class; /* the core's handwritten methods name no class */
  while (c && (!mrbaot_stands_for(c, owner) || (c->flags & MRB_FL_CLASS_IS_PREPENDED))) c = c->super;
  return c ? c : owner;
}

/* A frame that came back from the VM keeps its proc, which its closures know it by. A shared one keeps its locals too.
 */
static void
take_body(builder *b, int command)
{
  aot_state *S = b->S;
  int body = next(&b->at), pc = next(&b->at);
  if (!current_frame(b)->proc) {
    int wants_hooks = command == AOT_DO_HOOKED_BODY || (S->gem->bodies[body].flags & AOT_OFFERS);
    const struct RProc *shadow = wants_hooks ? mrbaot_shadow(S, body) : NULL;
    current_frame(b)->proc = shadow ? shadow : aot_body_proc(S, body);
  }
  mrb_callinfo *ci = current_frame(b);
  if (b->receivers_class && b->follows_change) ci->u.target_class = class_of_definition(b->receivers_class, ci);
  b->receivers_class = NULL;
  const mrb_irep *irep = ci->proc->body.irep;
  ci->pc = aot_code_of(S, body, irep) + pc;
  for (int i = 0; command != AOT_DO_SHARED_BODY && i < irep->nlocals; i++) ci->stack[i] = mrb_nil_value();
}

/* The frame keeps no proc, and the mark stays until mrbaot_finish_fillings has seen it. */
static void
take_filling(builder *b)
{
  current_frame(b)->cci = AOT_IS_FILLING;
  b->receivers_class = NULL;
  b->has_fillings = 1;
}

static void
go_to_hook(builder *b)
{
  const aot_hook *hook = &b->S->gem->hooks[next(&b->at)];
  int offset = next(&b->at);
  mrb_callinfo *ci = current_frame(b);
  const mrb_irep *irep = ci->proc->body.irep;
  if (!aot_is_shadow(b->S, hook->body, irep)) return;
  const mrb_code *code = aot_code_of(b->S, hook->body, irep);
  b->S->has_no_way_back = aot_is_resting(code, hook);
  if (!b->S->has_no_way_back) ci->pc = code + hook->stub + offset;
}

/* ---- objects that native code has not made. Each function takes the builder, and reads the command's fields ---- */

mrb_value
mrbaot_make_string(mrb_state *mrb, void *data)
{
  builder *b = (builder *)data;
  int length = next(&b->at);
  return mrb_str_new_static(mrb, (const char *)b->at, length);
}

mrb_value
mrbaot_make_array(mrb_state *mrb, void *data)
{
  builder *b = (builder *)data;
  int count = next(&b->at);
  mrb_value array = mrb_ary_new_capa(mrb, count);
  while (count--) mrb_ary_push(mrb, array, operand(b));
  return array;
}

mrb_value
mrbaot_make_hash(mrb_state *mrb, void *data)
{
  builder *b = (builder *)data;
  int count = next(&b->at);
  mrb_value hash = mrb_hash_new_capa(mrb, count);
  while (count--) {
    mrb_value key = operand(b);
    mrb_hash_set(mrb, hash, key, operand(b));
  }
  return hash;
}

mrb_value
mrbaot_make_range(mrb_state *mrb, void *data)
{
  builder *b = (builder *)data;
  int excludes_end = next(&b->at);
  mrb_value first = operand(b);
  return mrb_range_new(mrb, first, operand(b), excludes_end != 0);
}

mrb_value
mrbaot_make_object(mrb_state *mrb, void *data)
{
  builder *b = (builder *)data;
  int count = next(&b->at);
  mrb_value object = mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_OBJECT, mrb_class_ptr(operand(b))));
  while (count--) {
    mrb_sym name = mrb_symbol(operand(b));
    mrb_iv_set(mrb, object, name, operand(b));
  }
  return object;
}

mrb_value
mrbaot_make_closure(mrb_state *mrb, void *data)
{
  builder *b = (builder *)data;
  (void)mrb;
  ptrdiff_t home = b->first + aot_next_number(&b->at);
  int body = next(&b->at), wants_hooks = next(&b->at), is_lambda = next(&b->at);
  return mrb_obj_value(mrbaot_close_over(b->S, home, body, wants_hooks, is_lambda));
}

mrb_value
mrbaot_make_symbol_proc(mrb_state *mrb, void *data)
{
  mrb_value symbol = operand((builder *)data);
  mrb_sym name = mrb_intern_cstr(mrb, "to_proc");
#ifndef MRB_PROC_ALIAS
  /* Such a VM refuses a call from C at a depth where it still allows a yield, whose frame takes its caller's name. */
  struct RClass *owner = mrb->symbol_class;
  mrb_method_t m = mrb_method_search_vm(mrb, &owner, name);
  if (mrb->c->ci - mrb->c->cibase > AOT_CERTAIN_FRAMES && !MRB_METHOD_UNDEF_P(m) && MRB_METHOD_PROC_P(m)) {
    mrb_sym own_name = mrb->c->ci->mid;
    mrb->c->ci->mid = name;
    mrb_value made = mrb_yield_with_class(mrb, mrb_obj_value(MRB_METHOD_PROC(m)), 0, NULL, symbol, owner);
    mrb->c->ci->mid = own_name;
    return made;
  }
#endif
  return mrb_funcall_argv(mrb, symbol, name, 0, NULL);
}

/* Undoes pack_char of mrbaot_log.c. */
static int32_t
unpack_char(mrb_value v)
{
  return mrb_nil_p(v) ? AOT_NO_CHAR : (int32_t)((uint32_t)mrb_fixnum(v) | (mrb_fixnum(v) > 0xffffff ? 0xc0000000u : 0));
}

mrb_value
mrbaot_make_char(mrb_state *mrb, void *data)
{
  return mrbaot_box_char(mrb, unpack_char(operand((builder *)data)));
}

mrb_value
mrbaot_make_slice(mrb_state *mrb, void *data)
{
  builder *b = (builder *)data;
  mrb_value string = operand(b), first = operand(b), count = operand(b), fold = operand(b);
  if (mrb_nil_p(count)) return count;
  return mrbaot_slice(mrb, string, mrb_integer(first), mrb_integer(count), (int)mrb_fixnum(fold));
}

static __attribute__((noinline)) mrb_value
try_to_make(builder *b, int command)
{
  int length = next(&b->at);
  cursor end = b->at + length;
  mrb_bool failed = FALSE;
  mrb_protect_error_func *make = b->S->gem->optional.makers[command - AOT_DO_STRING];
  mrb_value made = b->error ? mrb_nil_value() : mrb_protect_error(b->S->mrb, make, b, &failed);
  if (failed) b->error = mrb_obj_ptr(made); /* the VM keeps its NoMemoryError alive */
  b->at = end;
  return failed ? mrb_nil_value() : made;
}

/* ---- commands ---- */

static int follow(builder *b, cursor end);

static int
follow_again(builder *b, int length)
{
  cursor fields = b->at;
  cursor first = fields - next(&b->at);
  cursor end = first + length, onward = b->at;
  b->at = first;
  int is_whole = follow(b, end);
  b->at = onward;
  return is_whole;
}

/* Follows commands up to `end`, or to the recipe's own. Gives 0 if a frame could not be opened. */
static int
follow(builder *b, cursor end)
{
  mrb_state *mrb = b->S->mrb;
  int arena = mrb_gc_arena_save(mrb);
  for (int command; b->at != end && (command = next(&b->at)) != AOT_DO_END;) {
    if (command >= AOT_DO_SET) {
      current_frame(b)->stack[command - AOT_DO_SET] = operand(b);
      continue;
    }
    mrb_value made;
    switch (command) {
    case AOT_DO_METHOD:
      if (!open_method(b)) return 0;
      break;
    case AOT_DO_BLOCK:
      if (!open_block(b)) return 0;
      break;
    case AOT_DO_BODY:
    case AOT_DO_HOOKED_BODY:
    case AOT_DO_SHARED_BODY: take_body(b, command); break;
    case AOT_DO_FILLING: take_filling(b); break;
    case AOT_DO_HOOK: go_to_hook(b); break;
    case AOT_DO_ALIAS: aot_take_original_name(b->S, current_frame(b), next(&b->at)); break;
    case AOT_DO_GIVE_BLOCK: aot_give_block(b->S, current_frame(b), operand(b)); break;
    default:
      if (command >= AOT_DO_AGAIN) {
        if (!follow_again(b, command - AOT_DO_AGAIN)) return 0;
        break;
      }
      made = try_to_make(b, command);
      STACK(b)[b->next_made++] = made;
    }
    mrb_gc_arena_restore(mrb, arena);
  }
  return 1;
}

/* ---- what only a gem that calls through targets needs ---- */

/* Opens the frame of a native callee that was found at run time, from the record of its call. */
static void
open_callee(builder *b, mrb_value *record, ptrdiff_t offset)
{
  mrb_state *mrb = b->S->mrb;
  unsigned state = aot_state_of_call(record);
  mrb_callinfo *ci = FRAME(b, ++b->current);
  ci->stack = STACK(b) + offset;
  int positional = (int)(state % AOT_ADVANCE_UNIT / AOT_PARAMS_UNIT);
  aot_set_shape(ci, positional | (state & AOT_WITH_KEYWORDS ? AOT_SHAPE_KEYWORDS : 0));
  if (state & AOT_IN_BLOCK) take_closure(ci, mrb_proc_ptr(record[AOT_SLOTS(state / AOT_ADVANCE_UNIT) - 1]));
  if (!(state & AOT_IN_METHOD)) return;

  struct RClass *c = aot_class_of(mrb, aot_call_registers(record));
  if (!ci->proc) b->receivers_class = c;
  b->follows_change |= state & AOT_BY_SUPER;
  ci->mid = mrb_symbol(record[AOT_SLOTS(1)]);
  mrb_method_search_vm(mrb, &c, ci->mid);
  ci->u.target_class = c;
}

/* Puts blank frames below those that a callee has left, whose registers have moved up to `top`. */
static void
insert_frames(struct mrb_context *c, ptrdiff_t root, int count, ptrdiff_t top)
{
  mrb_callinfo *last = c->ci;
  c->ci = c->cibase + root;
  while (count--) aot_push_blank(c, c->stbase + top);
  c->ci = last;
}

/* Gives the frames the outcome of the call whose record is at `record`, and whose result belongs at `result`. */
static void
end_call(builder *b, ptrdiff_t record, ptrdiff_t result, aot_ending *ending)
{
  mrb_state *mrb = b->S->mrb;
  ending->flags = (int)aot_state_of_call(STACK(b) + record);
  ending->value = STACK(b)[record + AOT_SLOTS(1)];
  if (ending->flags & AOT_KEEPS_FRAMES) {
    /* The VM gives a callee's result to its first register. */
    mrb_gc_protect(mrb, ending->value);
    mrbaot_move_frames(mrb, b->current + 1, result);
  }
  else {
    STACK(b)[result] = ending->value;
    b->c->ci = current_frame(b);
  }
}

const aot_call_exits mrbaot_call_exits[1] = {{open_callee, mrbaot_move_frames, insert_frames, end_call}};

/* ---- the whole ---- */

/* Makes blank frames for the recipes to fill. Until they are whole, the top frame lies above the log, which moves clear
   of their registers. Gives the log's new offset. */
static ptrdiff_t
make_room(aot_state *S, ptrdiff_t root, const aot_survey *s)
{
  enum { SPARE = 8 };
  mrb_state *mrb = S->mrb;
  struct mrb_context *c = mrb->c;
  ptrdiff_t base = c->cibase[root].stack - c->stbase, from = s->log - c->stbase, length = s->end - s->log;
  ptrdiff_t to = base + s->extent > from ? base + s->extent : from, top = to + length + s->made;
  int keeps_frames = s->ending & AOT_KEEPS_FRAMES;
  if (keeps_frames) {
    S->gem->optional.call_exits->move(mrb, root + s->frames + 1, top);
  }
  else {
    c->ci = c->cibase + root;
    aot_push_blank(c, s->end);
    if (c->stbase + top + SPARE >= c->stend) mrb_stack_extend(mrb, top + SPARE - (from + length));
    c->ci->stack = c->stbase + top;
  }
  if (to != from) memmove(c->stbase + to, c->stbase + from, (size_t)length * sizeof(mrb_value));
  if (keeps_frames) {
    S->gem->optional.call_exits->insert(c, root, s->frames, top);
  }
  else {
    if (AOT_RARE(c->ciend - c->cibase < root + s->frames + 2)) mrbaot_reserve_frames(mrb, root + s->frames + 2);
    for (int i = 0; i < s->frames; i++) aot_push_blank(c, c->stbase + top);
  }
  return to;
}

/* Follows the recipes of all the records. */
static void
build_frames(builder *b, ptrdiff_t root, const aot_survey *s, aot_ending *ending)
{
  aot_state *S = b->S;
  const aot_optional *optional = &S->gem->optional;
  struct mrb_context *c = b->c;
  aot_recipe later;
  for (const aot_recipe *r = &s->first;; r = &later) {
    b->at = r->commands;
    b->next_made = b->made;
    b->first = b->current;
    if (!follow(b, NULL)) break;

    ptrdiff_t call = b->record + AOT_SLOTS(r->advance), result = c->cibase[b->first].stack - c->stbase + r->shift;
    int onward = aot_slots_to_callee(r, c->stbase + b->record);
    if (onward) {
      if (r->has_call) optional->call_exits->open(b, c->stbase + call, result);
      b->record += onward;
      mrbaot_read_recipe(S->gem, (int32_t)mrb_fixnum(c->stbase[b->record]), &later);
      continue;
    }
    if (s->refill.locals) optional->refill(S->mrb, s->refill, current_frame(b), aot_call_registers(c->stbase + call));
    /* A switch of fibers cannot be taken back, so it goes before an error. */
    if (r->has_call && (!b->error || S->switched_to)) {
      optional->call_exits->end(b, call, result, ending);
      return;
    }
    if (b->error && !r->has_call) current_frame(b)->pc++; /* an instruction raises from past its first byte */
    break;
  }

  if (s->ending & AOT_KEEPS_FRAMES) mrbaot_drop_frames_above(S->mrb, root + s->frames);
  c->ci = current_frame(b);
  ending->flags = b->error ? AOT_THROWS : 0;
  ending->value = b->error ? mrb_obj_value(b->error) : mrb_nil_value();
}

void
mrbaot_rebuild(aot_state *S, ptrdiff_t root, const aot_survey *s, aot_ending *ending)
{
  ptrdiff_t length = s->end - s->log, to = make_room(S, root, s);
  int follows_change = s->has_calls && mrbaot_changes != S->run.changes;
  builder b = {S, S->mrb->c, NULL, to, to + length, 0, root, root, NULL, follows_change, 0, NULL};
  build_frames(&b, root, s, ending);
  if (AOT_RARE(b.has_fillings)) S->gem->optional.finish_fillings(S->mrb, root, ending);
}
