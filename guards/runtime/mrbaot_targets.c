/* Finds out how native code can make a call, and remembers it by class and name until the epoch moves. */
#include "mrbaot_private.h"

/* ---- the cache ---- */

/* The table is at most half full. Once many searches have gone past their first row, it is kept a quarter full, unless
   memory is scarce. */
enum { IS_SCARCE = sizeof(void *) == 4 };
enum { FIRST_ROWS = IS_SCARCE ? 8 : 16, MOST_ROWS = IS_SCARCE ? 128 : 16384, MANY_DETOURS = 500 };

void
mrbaot_forget_targets(aot_state *S)
{
  static aot_target none; /* never written */
  aot_targets *targets = &S->targets;
  if (!targets->memory) targets->rows = &none;
  if (targets->used) memset(targets->rows, 0, (targets->mask + 1) * sizeof(aot_target));
  targets->used = 0;
}

/* The row for a key, or the empty one where it belongs. */
static aot_target *
row_for(const aot_targets *targets, const void *holder, mrb_sym name)
{
  for (uint32_t i = aot_target_hash(holder, name);; i++) {
    aot_target *row = targets->rows + (i & targets->mask);
    if (!row->holder || (row->holder == holder && row->name == name)) return row;
  }
}

/* The bytes of a String, so that mrb_close frees them. */
static void
resize_table(aot_state *S, uint32_t rows)
{
  aot_targets *targets = &S->targets;
  if (!targets->memory) {
    mrb_value memory = mrbaot_hidden(mrb_str_new(S->mrb, NULL, 0));
    mrbaot_keep(S, mrb_ptr(memory));
    mrb_str_resize(S->mrb, memory, rows * sizeof(aot_target));
    targets->memory = mrb_str_ptr(memory);
  }
  mrb_value memory = mrb_str_resize(S->mrb, mrb_obj_value(targets->memory), (mrb_int)(rows * sizeof(aot_target)));
  targets->rows = (aot_target *)(void *)RSTRING_PTR(memory);
  targets->mask = rows - 1;
}

/* Doubles the table. The rows that are in use wait past its new end, and go back one by one. */
static void
grow_keeping_rows(aot_state *S)
{
  aot_targets *targets = &S->targets;
  uint32_t before = targets->mask + 1, rows = before * 2, used = targets->used;
  mrb_value memory = mrb_obj_value(targets->memory);
  targets->rows = (aot_target *)(void *)RSTRING_PTR(mrb_str_resize(S->mrb, memory, (rows + used) * sizeof(aot_target)));
  aot_target *waiting = targets->rows + rows, *end = waiting;
  for (const aot_target *row = targets->rows; row < targets->rows + before; row++) {
    if (row->holder) *end++ = *row;
  }
  targets->mask = rows - 1;
  memset(targets->rows, 0, rows * sizeof(aot_target));
  for (; waiting < end; waiting++) *row_for(targets, waiting->holder, waiting->name) = *waiting;
  resize_table(S, rows);
}

/* Keeps most rows empty. The cache starts afresh when it may not grow, and where memory is scarce, also when it does.
 */
static void
make_room(aot_state *S)
{
  aot_targets *targets = &S->targets;
  uint32_t rows = targets->mask + 1;
  uint32_t rows_for_each = !IS_SCARCE && targets->detours == MANY_DETOURS ? 4 : 2;
  if (targets->used < (rows + 1) / rows_for_each && targets->memory) return;
  if (!IS_SCARCE && targets->memory && rows < MOST_ROWS) {
    grow_keeping_rows(S);
    return;
  }
  if (rows < MOST_ROWS) resize_table(S, targets->memory ? rows * 2 : (uint32_t)FIRST_ROWS);
  targets->used = 1;
  mrbaot_forget_targets(S);
}

/* ---- what a call may be ---- */

enum { ANY_COUNT = (1 << (AOT_PACKED + 1)) - 1 };

/* The numbers of arguments that parameters take, as needs. */
static uint32_t
counts_taken(uint32_t params)
{
  int least = MRB_ASPEC_REQ(params) + MRB_ASPEC_POST(params), most = least + MRB_ASPEC_OPT(params);
  if (least > AOT_PACKED) return 0;
  uint32_t at_least = ANY_COUNT & ~(((uint32_t)1 << least) - 1);
  if (MRB_ASPEC_REST(params)) return at_least;
  return at_least & (((uint32_t)1 << (most < AOT_PACKED ? most + 1 : AOT_PACKED)) - 1);
}

/* The parameters that OP_SEND checks a C method's arguments against. */
static uint32_t
checked_params(mrb_method_t m)
{
  if (MRB_METHOD_PROC_P(m)) {
#ifdef MRB_PROC_CASPEC_MASK
    uint32_t packed = MRB_METHOD_PROC(m)->flags & MRB_PROC_CASPEC_MASK;
    if (packed) return mrb_proc_decompress_caspec(packed);
#endif
#ifdef MRB_PROC_NOARG_P
    if (MRB_PROC_NOARG_P(MRB_METHOD_PROC(m))) return MRB_ARGS_NONE();
#endif
    return MRB_ARGS_ANY();
  }
#ifdef MRB_MT_ASPEC
  return MRB_MT_ASPEC(m.flags);
#else
  return MRB_METHOD_NOARG_P(m) ? MRB_ARGS_NONE() : MRB_ARGS_ANY();
#endif
}

/* ---- C methods ---- */

static int
is_listed_as_light(aot_state *S, const struct RClass *found_in, mrb_sym name)
{
  for (const aot_light *light = S->gem->lights; light < S->gem->lights + S->gem->n_lights; light++) {
    int has_name = aot_symbol(S, light->name) == name;
    if (has_name && mrbaot_stands_for(found_in, mrbaot_class(S, light->owner))) return 1;
  }
  return 0;
}

static int
is_entry(const struct RProc *p)
{
  return p && mrbaot_bytecode_of(p) != p;
}

/* True if the function can do without its callers' registers. */
static int
is_light(aot_state *S, const aot_target *target)
{
  if (!aot_sees_changes(S)) return 0;
  const struct RProc *p = target->proc;
  if (p) {
    int is_accessor = p->body.func == mrbaot_findings.reader || p->body.func == mrbaot_findings.writer;
    int is_member = MRB_PROC_ENV_P(p) && MRB_INSTANCE_TT(mrbaot_link_owner(target->found_in)) == MRB_TT_STRUCT;
    if (is_entry(p) || is_accessor || is_member) return 1;
  }
  return is_listed_as_light(S, target->found_in, target->name) &&
         !mrbaot_reads_caller(S->mrb, target->name, target->to.function);
}

static uint32_t
needs_met_by_function(mrb_method_t m)
{
  uint32_t params = checked_params(m);
  /* Keywords that it does not take may count as one more argument. */
  int has_room_for_keywords = aot_takes_keywords(params) || MRB_ASPEC_REST(params);
  return counts_taken(params) | AOT_NEEDS_SUPER | AOT_NEEDS_PACKED | (has_room_for_keywords ? AOT_NEEDS_KEYWORDS : 0);
}

/* Gives the needs that the target meets. */
static uint32_t
aim_at_function(aot_state *S, aot_target *target, mrb_method_t m)
{
  target->to.function = MRB_METHOD_CFUNC(m);
  if (target->proc && target->to.function == mrbaot_findings.reader) {
    target->invoke = mrbaot_invoke_reader;
    return counts_taken(MRB_ARGS_NONE()) | AOT_NEEDS_NATIVE;
  }
  int may_be_bound = S->gem->optional.aim_at_bound && is_listed_as_light(S, target->found_in, target->name);
  if (may_be_bound && S->gem->optional.aim_at_bound(S, target)) return 0;
  aot_aim *aim_at_rebinding = S->gem->optional.aim_at_rebinding;
  int may_rebind = aim_at_rebinding && is_listed_as_light(S, target->found_in, target->name);
  uint32_t met = may_rebind ? aim_at_rebinding(S, target) : 0;
  if (met) return met & needs_met_by_function(m);
  if (!is_light(S, target)) return 0;
  target->invoke = is_entry(target->proc) ? mrbaot_invoke_entry : mrbaot_invoke_function;
  return needs_met_by_function(m);
}

/* ---- native bodies ---- */

/* The gem's row for a method that is bytecode, or NULL. */
static const aot_method *
method_of(aot_state *S, const aot_target *target, const struct RProc *bytecode, mrb_sym name)
{
  mrb_int length;
  const aot_gem *gem = S->gem;
  for (const aot_method *method = gem->methods; method < gem->methods + gem->n_methods; method++) {
    if (method->name == AOT_NONE || !(method->flags & AOT_IS_TARGET)) continue;
    mrb_sym known = AOT_PART(S, mrb_sym, symbols)[method->name];
    if (!AOT_SAVES_FLASH && known && known != name) continue;
    /* A short name is unpacked into a buffer that the next lookup reuses. */
    const char *text = mrb_sym_name_len(S->mrb, name, &length);
    if (!text || !aot_has_name(gem, method->name, text, (size_t)length)) continue;
    if (!mrbaot_stands_for(target->found_in, mrbaot_class(S, method->owner))) continue;
    if (mrbaot_check_method(S, method, bytecode)) return method;
  }
  return NULL;
}

/* A quick test, which a search makes of every block. */
AOT_INLINE int
may_be_body(const aot_state *S, int body, const mrb_irep *irep)
{
  const mrb_irep *known = AOT_PART(S, aot_known_body, bodies)[body].irep;
  if (known ? irep == known : irep->ilen == S->gem->bodies[body].fingerprint) return 1;
  return aot_is_shadow(S, body, irep);
}

/* True if the Proc, which may be of that block, is a closure of it. */
static int
is_closure_of(aot_state *S, const struct RProc *closure, const aot_method *block)
{
  const mrb_irep *irep = closure->body.irep;
  int is_shadow = aot_is_shadow(S, block->body, irep);
  const struct RProc *home = mrbaot_home_of(S, closure, block->body);
  if (!home || mrbaot_may_reach_reader(S, home, 0)) return 0;
  return is_shadow || irep == mrbaot_irep(S, block->body);
}

/* True if the closure looks constants up as the block's native code does, whose facts hold. */
static int
has_right_scope(aot_state *S, const struct RProc *closure, const aot_method *block)
{
  if (block->flags & AOT_IGNORES_SCOPE) return 1;
  const struct RClass *object = S->mrb->object_class, *owner = mrbaot_class(S, block->owner);
  /* One VM gives the first frame of a fiber no class, and then looks constants up from Object. */
  if (mrbaot_stands_for(closure->e.env->c ? closure->e.env->c : object, owner)) return 1;
  return !AOT_SAVES_FLASH && owner == object && mrbaot_looks_up_as_top_level(S, closure, block->body);
}

static const aot_method *
block_of(aot_state *S, const struct RProc *closure)
{
  const aot_gem *gem = S->gem;
  for (const aot_method *method = gem->methods; method < gem->methods + gem->n_methods; method++) {
    if ((method->flags & AOT_IS_BLOCK) && may_be_body(S, method->body, closure->body.irep) &&
        is_closure_of(S, closure, method))
      return aot_group_holds(S, method->group) && has_right_scope(S, closure, method) ? method : NULL;
  }
  return NULL;
}

static uint32_t
needs_met_by(const aot_method *method)
{
  if (!(method->flags & AOT_IS_TARGET)) return 0;
  int gets_frame = method->flags & (AOT_SHARES_FRAME | AOT_STRICT | AOT_IS_BLOCK);
  return ANY_COUNT | AOT_NEEDS_KEYWORDS | AOT_NEEDS_PACKED | (gets_frame ? 0 : AOT_NEEDS_NATIVE);
}

static int
is_plain(const aot_method *method)
{
  if (!method || (method->flags & (AOT_SHARES_FRAME | AOT_STRICT))) return 0;
  return MRB_ASPEC_REQ(method->params) < AOT_PACKED &&
         aot_is_bound_already(method->params, MRB_ASPEC_REQ(method->params));
}

uint32_t
mrbaot_aim_at_body(aot_state *S, aot_target *target, mrb_sym name)
{
  if (aot_is_alias(target->proc)) {
    target->invoke = mrbaot_invoke_alias;
    target->to.method = name == target->name ? method_of(S, target, target->proc->upper, name) : NULL;
    return target->to.method ? needs_met_by(target->to.method) : 0;
  }
  if (aot_is_closure_proc(target->proc)) {
    target->invoke = mrbaot_invoke_defined_method;
    /* A block in it would look constants up from the class where the method was found. */
    const aot_method *block = name == target->name ? block_of(S, target->proc) : NULL;
    int lacks_class = block && (block->flags & AOT_NEEDS_OWN_CLASS) && target->found_in != target->proc->e.env->c;
    target->to.method = lacks_class ? NULL : block;
  }
  else {
    target->to.method = method_of(S, target, target->proc, name);
    target->invoke = is_plain(target->to.method) ? mrbaot_invoke_plain_method : mrbaot_invoke_method;
    if (name != target->name) target->invoke = mrbaot_invoke_missing;
  }
  if (!target->to.method) return 0;
  int is_definition = name == target->name && !aot_is_closure_proc(target->proc);
  uint32_t met = needs_met_by(target->to.method);
  return met && is_definition ? met | AOT_NEEDS_SUPER : met;
}

static uint32_t
aim_at_method(aot_state *S, aot_target *target, mrb_method_t m, mrb_sym name)
{
  target->proc = MRB_METHOD_PROC_P(m) ? MRB_METHOD_PROC(m) : NULL;
  int is_native = is_entry(target->proc);
  const struct RProc *native = target->proc;
  if (is_native)
    target->proc = mrbaot_bytecode_of(native);
  else if (!aot_is_alias(native) && MRB_METHOD_CFUNC_P(m))
    return name == target->name ? aim_at_function(S, target, m) : 0;

  uint32_t met = S->gem->optional.aim_at_body ? S->gem->optional.aim_at_body(S, target, name) : 0;
  if (met) return met;
  /* Its entry may still serve, under a frame. */
  target->proc = native;
  return is_native && name == target->name ? aim_at_function(S, target, m) : 0;
}

/* The answer holds until the epoch moves. */
static mrb_method_t
look_up(aot_state *S, struct RClass *c, mrb_sym name, struct RClass **found_in)
{
  mrbaot_owe_for_watching(S, c);
  mrbaot_watch(c, name);
  *found_in = c;
  mrb_method_t m = mrb_method_search_vm(S->mrb, found_in, name);
  AOT_WITNESS(S, mrbaot_witness_method(S, c, *found_in, name));
  return m;
}

/* Any C function will do, unless it is one of the core's that read more than their caller's registers. */
uint32_t
mrbaot_aim_at_filled(aot_state *S, aot_target *target)
{
  struct RClass *c = (struct RClass *)((uintptr_t)target->holder - AOT_FILLED_TAG);
  mrb_method_t m = look_up(S, c, target->name, &target->found_in);
  target->to.function = mrbaot_function_of(m);
  if (!target->to.function || !aot_sees_changes(S)) return 0;
  if (mrbaot_reads_caller(S->mrb, target->name, target->to.function)) return 0;

  target->proc = MRB_METHOD_PROC_P(m) ? MRB_METHOD_PROC(m) : NULL;
  target->invoke = mrbaot_invoke_filled;
  return needs_met_by_function(m) | AOT_NEEDS_DEFINED | (aot_is_public(m) ? AOT_NEEDS_PUBLIC : 0);
}

static uint32_t
aim_at_name(aot_state *S, aot_target *target)
{
  if ((uintptr_t)target->holder % 2 == AOT_FILLED_TAG % 2) return S->gem->optional.aim_at_filled(S, target);
  struct RClass *c = (struct RClass *)target->holder;
  mrb_method_t m = look_up(S, c, target->name, &target->found_in);
  if (!MRB_METHOD_UNDEF_P(m))
    return aim_at_method(S, target, m, target->name) | AOT_NEEDS_DEFINED | (aot_is_public(m) ? AOT_NEEDS_PUBLIC : 0);

  /* The name takes a register too, so the arguments must not be packed, or about to be. */
  const uint32_t unpacked = ((uint32_t)1 << (AOT_PACKED - 1)) - 1;
  mrb_sym missing = mrb_intern_check_cstr(S->mrb, "method_missing");
  m = look_up(S, c, missing, &target->found_in);
  if (MRB_METHOD_UNDEF_P(m)) return 0;
  return (aim_at_method(S, target, m, missing) & (unpacked | AOT_NEEDS_KEYWORDS | AOT_NEEDS_NATIVE)) | AOT_NEEDS_PUBLIC;
}

/* True if the row of a block serves its closures whatever the class of their env. */
AOT_INLINE int
serves_any_scope(const aot_target *target)
{
  return target->to.method && (target->to.method->flags & AOT_IGNORES_SCOPE);
}

uint32_t
mrbaot_aim_at_block(aot_state *S, aot_target *target)
{
  target->found_in = target->proc->e.env->c;
  target->to.method = block_of(S, target->proc);
  if (!serves_any_scope(target)) {
    mrbaot_watch_ancestors(target->found_in);
    AOT_WITNESS(S, mrbaot_witness_class(S, target->found_in));
  }
  target->invoke = is_plain(target->to.method) ? mrbaot_invoke_plain_block : mrbaot_invoke_block;
  target->proc = NULL; /* the row serves every closure of the block */
  return target->to.method ? needs_met_by(target->to.method) : 0;
}

/* ---- lookups ---- */

typedef struct {
  aot_state *S;
  aot_target target;
  aot_aim *aim; /* NULL if the target is complete */
  aot_target *row;
} search;

static mrb_value
fill_row(mrb_state *mrb, void *data)
{
  search *s = (search *)data;
  aot_target *target = &s->target;
  (void)mrb;
  if (s->aim) target->refuses = ~s->aim(s->S, target);
  aot_target *row = row_for(&s->S->targets, target->holder, target->name);
  if (!row->holder) {
    make_room(s->S);
    row = row_for(&s->S->targets, target->holder, target->name);
    s->S->targets.used++;
  }
  *row = *target;
  s->row = row;
  return mrb_nil_value();
}

/* Checking a callee's facts must not start a new epoch under code that is running. */
static AOT_COLD const aot_target *
add_row(search s)
{
  if (s.S->facts.epoch != mrbaot_epoch) return NULL;
  mrb_state *mrb = s.S->mrb;
  int arena = mrb_gc_arena_save(mrb);
  /* Nor may a collection, by freeing a class. */
  mrb_bool was_disabled = mrb->gc.disabled;
  mrb->gc.disabled = TRUE;
  mrb_protect_error(mrb, fill_row, &s, NULL);
  mrb->gc.disabled = was_disabled;
  mrb_gc_arena_restore(mrb, arena);
  return s.row;
}

/* Asks the VM. */
static AOT_COLD const aot_target *
resolve(aot_state *S, const void *holder, mrb_sym name, const struct RProc *closure, aot_aim *aim)
{
  search s = {S, {holder, name, 0, NULL, {NULL}, closure, NULL}, aim, NULL};
  return add_row(s);
}

/* No Symbol has a number so high. */
static mrb_sym
name_of_answer(int question)
{
  return (mrb_sym)~question;
}

uint32_t
mrbaot_recall(const aot_state *S, const struct RClass *c, int question)
{
  return row_for(&S->targets, c, name_of_answer(question))->refuses;
}

void
mrbaot_remember(aot_state *S, const struct RClass *c, int question, uint32_t answer)
{
  search s = {S, {c, name_of_answer(question), answer, NULL, {NULL}, NULL, NULL}, NULL, NULL};
  add_row(s);
}

/* The table grows as it fills again. */
AOT_INLINE void
count_detour(aot_state *S)
{
  if (!IS_SCARCE && S->targets.detours < MANY_DETOURS && ++S->targets.detours == MANY_DETOURS) mrbaot_forget_targets(S);
}

const aot_target *
mrbaot_find_method(aot_state *S, struct RClass *c, mrb_sym name, uint32_t needs)
{
  if (!c) return NULL;
  count_detour(S);
  const aot_target *target = row_for(&S->targets, c, name);
  if (!target->holder) target = resolve(S, c, name, NULL, aim_at_name);
  return target && !(target->refuses & needs) ? target : NULL;
}

const aot_target *
mrbaot_find_past_module(aot_state *S, struct RClass *c, const struct RClass *module, mrb_sym name, uint32_t needs)
{
  struct RClass *found_in = NULL;
  for (; c; c = c->super) {
    if (c->tt != MRB_TT_ICLASS || c->c != module) continue;
    if (found_in) return NULL; /* only the frame could tell which of two is running */
    found_in = c->super;
  }
  if (!found_in || (module->flags & MRB_FL_CLASS_IS_PREPENDED)) return NULL;
  mrb_method_t m = mrb_method_search_vm(S->mrb, &found_in, name);
  /* The table would not notice when an include class is freed. */
  if (MRB_METHOD_UNDEF_P(m) || found_in->tt == MRB_TT_ICLASS) return NULL;
  return mrbaot_find_method(S, found_in, name, needs | AOT_NEEDS_SUPER);
}

const aot_target *
mrbaot_block_target(aot_state *S, const struct RProc *block)
{
  aot_aim *aim = S->gem->optional.aim_at_block;
  if (!aim || !aot_is_closure_proc(block)) return NULL;
  const aot_target *target = row_for(&S->targets, block->body.irep, 0);
  if (target->holder && (target->found_in == block->e.env->c || serves_any_scope(target))) return target;
  return resolve(S, block->body.irep, 0, block, aim);
}

const aot_target *
mrbaot_find_block(aot_state *S, const struct RProc *block, uint32_t needs)
{
  count_detour(S);
  const aot_target *target = mrbaot_block_target(S, block);
  return target && !(target->refuses & needs) ? target : NULL;
}
