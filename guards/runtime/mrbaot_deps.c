/* Checks the facts that native code relies on, a group at a time, and remembers the answers while the epoch lasts. */
#include "mrbaot_private.h"

static int
allocates_objects(const struct RClass *c)
{
#ifdef MRB_UNDEF_ALLOCATOR_P
  if (MRB_UNDEF_ALLOCATOR_P(c)) return 0;
#endif
  return c->tt == MRB_TT_CLASS && (MRB_INSTANCE_TT(c) == MRB_TT_OBJECT || MRB_INSTANCE_TT(c) == MRB_TT_FALSE);
}

static int
kind_of_holds(aot_state *S, const aot_dep *dep, const struct RClass *c)
{
  const struct RClass *other = mrbaot_class(S, dep->a);
  mrbaot_watch_ancestors(c);
  AOT_WITNESS(S, mrbaot_witness_class(S, c));
  return other && mrbaot_inherits(c, other) == dep->b;
}

/* Each check watches what it has looked at. */
static int
holds(aot_state *S, const aot_dep *dep, struct RClass *c)
{
  switch (dep->kind) {
  case AOT_DEP_CONSTANT: return mrbaot_constant_holds(S, dep, c);
  case AOT_DEP_CLASS_VARIABLE: return S->gem->optional.class_variable_holds(S, dep);
  case AOT_DEP_KIND_OF: return c && kind_of_holds(S, dep, c);
  case AOT_DEP_ALLOCATES: return c && allocates_objects(c);
  default: return c && mrbaot_method_holds(S, dep, c);
  }
}

/* ---- groups ---- */

static int
is_held(const aot_state *S, int dep)
{
  return AOT_PART(S, uint8_t, held)[dep / 8] >> dep % 8 & 1;
}

static int
check_dep(aot_state *S, int index)
{
  const aot_dep *dep = &S->gem->deps[index];
  int has_receiver = dep->receiver != AOT_NONE;
  if (!holds(S, dep, has_receiver ? mrbaot_class(S, dep->receiver) : NULL)) {
    if (S->gem->unmet) S->gem->unmet[index] = 1;
    return 0;
  }
  AOT_PART(S, uint8_t, held)[index / 8] |= (uint8_t)(1 << index % 8);
  S->facts.held++;
  /* A class that was found to be like the receiver has not been asked this. */
  if (has_receiver) AOT_PART(S, struct RClass *, alike)[dep->receiver] = NULL;
  return 1;
}

static int
check_group(aot_state *S, int index)
{
  uint32_t *stamp = aot_group_stamp(S, index);
  if (*stamp == S->facts.epoch) return 1;
  const aot_group *group = &S->gem->groups[index];
  const uint16_t *deps = S->gem->links + group->first;
  const uint16_t *callees = deps + group->deps;
  const uint16_t *symbols = callees + group->groups;

  for (int i = 0; i < group->deps; i++) {
    if (!is_held(S, deps[i]) && !check_dep(S, deps[i])) return 0;
  }
  for (int i = 0; i < group->groups; i++) {
    if (!check_group(S, callees[i])) return 0;
  }
  for (int i = 0; i < group->symbols; i++) mrbaot_use_symbol(S, symbols[i]);
  *stamp = S->facts.epoch;
  return 1;
}

/* C code may give a class another singleton class, as picotest's stubs do. */
static void
forget_replaced_singletons(aot_state *S)
{
  struct RClass **classes = AOT_PART(S, struct RClass *, classes);
  for (int i = AOT_KINDS; i < S->gem->n_classes; i++) {
    const aot_class *path = &S->gem->classes[i - AOT_KINDS];
    if (path->name != AOT_NONE || path->is_lone || !classes[i]) continue;
    if (!classes[path->outer] || classes[path->outer]->c != classes[i]) classes[i] = NULL;
  }
}

static void
begin_epoch(aot_state *S, uint32_t epoch)
{
  S->facts.epoch = epoch;
  S->facts.epochs += S->facts.epochs < UINT8_MAX;
  S->facts.notes = mrbaot_kept(S->mrb, MRBAOT_KEY_NOTES);
  S->facts.has_reader_names = (uint8_t)mrbaot_has_reader_names(S->facts.notes);
  memset(S->facts.lookups, 0, sizeof S->facts.lookups);
  memset(AOT_PART(S, struct RClass *, alike), 0, S->gem->n_classes * sizeof(struct RClass *));
  memset(AOT_PART(S, uint8_t, held), 0, S->gem->n_deps / 8u + 1);
  forget_replaced_singletons(S);
  AOT_WITNESS(S, mrbaot_dismiss_witnesses(S));
  mrbaot_forget_targets(S);
}

typedef struct {
  aot_state *S;
  int group;
  const aot_method *method; /* or NULL */
  const struct RProc *bytecode;
} request;

static mrb_value
check_requested(mrb_state *mrb, void *data)
{
  const request *r = (const request *)data;
  aot_state *S = r->S;
  (void)mrb;
#ifdef MRBAOT_HAS_WITNESSES
  mrbaot_prepare_witnesses(S);
#endif
#ifdef MRBAOT_IS_EMBEDDED
  mrbaot_find_originals(S);
#endif
  if (r->method && !mrbaot_is_body(S, r->bytecode, r->method->body)) return mrb_false_value();
  if (r->method && mrbaot_may_reach_reader(S, r->bytecode, aot_symbol(S, r->method->name))) return mrb_false_value();
  return mrb_bool_value(check_group(S, r->group));
}

/* A check that runs out of memory fails, since bytecode would not have raised here. */
static int
check(request r)
{
  mrb_state *mrb = r.S->mrb;
  uint32_t epoch = mrbaot_epoch;
  AOT_ASSERT(epoch % 2 == 0);
  if (r.S->facts.epoch != epoch) begin_epoch(r.S, epoch);
  int arena = mrb_gc_arena_save(mrb);
  int ok = mrb_true_p(mrb_protect_error(mrb, check_requested, &r, &r.S->facts.lacked_memory));
  mrb_gc_arena_restore(mrb, arena);
  if (!aot_sees_changes(r.S)) mrbaot_move_epoch();
  return ok;
}

int
mrbaot_check(aot_state *S, int group)
{
  request r = {S, group, NULL, NULL};
  return check(r);
}

int
mrbaot_check_method(aot_state *S, const aot_method *method, const struct RProc *bytecode)
{
  request r = {S, method->group, method, bytecode};
  return check(r);
}

void
mrbaot_forget_stamps(aot_state *S)
{
  const aot_gem *gem = S->gem;
  memset(aot_group_stamp(S, 0), 0, gem->n_groups * sizeof(uint32_t));
  for (const aot_method *method = gem->methods; method < gem->methods + gem->n_methods; method++) {
    /* One that was admitted has done its waiting, and one that failed starts it again. */
    if (*aot_method_calls(S, method) > AOT_WAIT_CALLS) *aot_method_calls(S, method) = 0;
    *aot_method_stamp(S, method) |= 1;
  }
}

/* ---- other classes than those that the facts name ---- */

/* When a watched singleton class dies or changes, all facts are checked again. A program whose epoch keeps moving is
   likely to give one to each of many short-lived objects. */
void
mrbaot_owe_for_watching(aot_state *S, const struct RClass *c)
{
  enum { USUAL_EPOCHS = 2 };
  if (c->tt != MRB_TT_SCLASS || mrbaot_is_watched_class(c) || S->facts.epochs <= USUAL_EPOCHS) return;
  if (!mrbaot_attached_class(S, c) && S->owed < AOT_DEBT_LIMIT) S->owed += AOT_DEBT_SINGLETON;
}

/* These run inside native code, whose values are not rooted, so they must not allocate. Checking a dep does not, once
   the classes and the body that it names have been found. */
static int
is_resolved(const aot_state *S, const aot_dep *dep)
{
  struct RClass *const *classes = AOT_PART(S, struct RClass *, classes);
  if ((dep->flags & (AOT_DEP_SUPER | AOT_DEP_IS_CLASS)) && !classes[dep->b]) return 0;
  switch (dep->kind) {
  case AOT_DEP_BYTECODE: return aot_body_proc(S, dep->a) != NULL;
  case AOT_DEP_BUILTIN:
  case AOT_DEP_FOUND_IN:
  case AOT_DEP_STRUCT_NEW:
  case AOT_DEP_KIND_OF: return classes[dep->a] != NULL;
  default: return 1;
  }
}

/* Code that is running relies only on deps that are held. */
static int
finds_alike(aot_state *S, struct RClass *c, int index)
{
  struct RClass *const *classes = AOT_PART(S, struct RClass *, classes);
  for (int kind = 0; kind < AOT_OBJECT; kind++) {
    if (c == classes[kind]) return 0;
  }
  mrbaot_owe_for_watching(S, c);
  mrbaot_watch_ancestors(c);
  AOT_WITNESS(S, mrbaot_witness_class(S, c));
  for (int i = 0; i < S->gem->n_deps; i++) {
    const aot_dep *dep = &S->gem->deps[i];
    if (dep->receiver != index || dep->kind == AOT_DEP_ALLOCATES || !is_held(S, i)) continue;
    AOT_ASSERT(is_resolved(S, dep));
    if (S->owed < AOT_DEBT_LIMIT) S->owed += AOT_DEBT_LOOKUP;
    if (!holds(S, dep, c)) return 0;
  }
  return 1;
}

/* Answers are kept once a few have had to be worked out. */
enum { SEARCHES_WITHOUT_TABLE = 8 };
enum { UNKNOWN, NO, FIRST_YES };

/* A yes only lasts until more deps are held. */
int
mrbaot_conforms(aot_state *S, struct RClass *c, int index)
{
  const struct RClass *expected = AOT_PART(S, struct RClass *, classes)[index];
  if (!c || !expected) return 0;
  uint32_t yes = FIRST_YES + S->facts.held, answer = mrbaot_recall(S, c, index);
  if (answer != yes && answer != NO) {
    if (!mrbaot_inherits(c, expected)) return 0;
    answer = finds_alike(S, c, index) ? yes : (uint32_t)NO;
    if (S->facts.searches++ >= SEARCHES_WITHOUT_TABLE) mrbaot_remember(S, c, index, answer);
  }
  if (answer == yes) AOT_PART(S, struct RClass *, alike)[index] = c;
  return answer == yes;
}

int
mrbaot_holds_for(aot_state *S, mrb_value v, int dep)
{
  aot_facts *facts = &S->facts;
  struct RClass *c = aot_class_of(S->mrb, &v);
  for (size_t i = 0; i < sizeof facts->lookups / sizeof *facts->lookups; i++) {
    if (facts->lookups[i].c == c && facts->lookups[i].dep == dep) return 1;
  }
  int question = S->gem->n_classes + dep;
  uint32_t answer = AOT_SAVES_FLASH ? (uint32_t)UNKNOWN : mrbaot_recall(S, c, question);
  if (answer == UNKNOWN) {
    if (!is_resolved(S, &S->gem->deps[dep])) return 0;
    answer = holds(S, &S->gem->deps[dep], c) ? FIRST_YES : NO;
    if (!AOT_SAVES_FLASH && facts->searches++ >= SEARCHES_WITHOUT_TABLE) mrbaot_remember(S, c, question, answer);
  }
  if (answer == NO) return 0;
  AOT_ASSERT(mrbaot_is_watched_class(c));
  facts->lookups[1] = facts->lookups[0];
  facts->lookups[0].c = c;
  facts->lookups[0].dep = (uint16_t)dep;
  return 1;
}
