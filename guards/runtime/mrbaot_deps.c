/* Checks the facts that native code relies on. Nothing here runs Ruby. */
#include "mrbaot_private.h"
#include <mruby/opcode.h>

static int
is_namespace(mrb_value v)
{
  return mrb_class_p(v) || mrb_module_p(v);
}

/* A class's own variable or constant; undef if it has none. */
static mrb_value
own_variable(const struct RClass *c, mrb_sym name)
{
  aot_place place;
  return *mrbaot_find_in_table((const aot_table *)(c->tt == MRB_TT_ICLASS ? c->c : c)->iv, name, &place);
}

/* mrbaot_conforms passes over the facts that name what has not been found, so its answers last until something is. */
static void
forget_alike(aot_state *S)
{
  memset(AOT_PART(S, struct RClass *, alike), 0, S->gem->n_classes * sizeof(struct RClass *));
}

/* A class keeps the identity it first had. One from a gem that loads later is found when it is first needed. */
struct RClass *
mrbaot_class(aot_state *S, int index)
{
  struct RClass **slot = AOT_PART(S, struct RClass *, classes) + index;
  if (*slot || index < AOT_KINDS) return *slot;
  const aot_class *path = &S->gem->classes[index - AOT_KINDS];
  struct RClass *outer = mrbaot_class(S, path->outer);
  if (!outer) return NULL;
  forget_alike(S);
  if (path->name == AOT_NONE) return *slot = mrb_class_ptr(mrb_singleton_class(S->mrb, mrb_obj_value(outer)));
  mrb_value found = own_variable(outer, aot_symbol(S, path->name));
  /* Some VMs keep the name BasicObject in that class alone. */
  while (path->outer == AOT_OBJECT && mrb_undef_p(found) && (outer = outer->super))
    found = own_variable(outer, aot_symbol(S, path->name));
  if (!is_namespace(found)) return NULL;
  mrbaot_keep_class(S, index, found);
  return *slot = mrb_class_ptr(found);
}

/* The first proc that matches becomes the body: constants are looked up from its scope. */
static int
is_body(aot_state *S, const struct RProc *p, int body)
{
  if (!mrbaot_is_compiled_from(S, p, body)) return 0;
  if (aot_body_proc(S, body)) return 1;
  if (p->upper) mrbaot_keep(S, (void *)p); /* a handwritten one is in read-only memory */
  AOT_PART(S, const struct RProc *, bodies)[body] = p;
  forget_alike(S);
  return 1;
}

/* ---- methods ---- */

static int
stands_for(const struct RClass *link, const struct RClass *c)
{
  return link == c || (link->tt == MRB_TT_ICLASS && link->c == c);
}

static int
inherits(const struct RClass *c, const struct RClass *ancestor)
{
  while (c && !stands_for(c, ancestor)) c = c->super;
  return c != NULL;
}

/* Where `super` in a method of `owner` goes on from, or NULL where the VMs disagree. */
static struct RClass *
after(struct RClass *c, const struct RClass *owner)
{
  if (!owner || (owner->flags & MRB_FL_CLASS_IS_PREPENDED)) return NULL;
  while (c && !stands_for(c, owner)) c = c->super;
  return c && !inherits(c->super, owner) ? c->super : NULL;
}

mrb_method_t
mrbaot_lookup(aot_state *S, const aot_dep *dep, struct RClass **c)
{
  int is_module = (*c)->tt == MRB_TT_MODULE;
  if (dep->flags & AOT_DEP_SUPER) *c = after(*c, mrbaot_class(S, dep->b));
  mrb_method_t m;
  MRB_METHOD_FROM_PROC(m, NULL);
  if (*c) m = mrb_method_search_vm(S->mrb, c, aot_symbol(S, dep->name));
  if (MRB_METHOD_UNDEF_P(m) && is_module) {
    *c = S->mrb->object_class;
    m = mrb_method_search_vm(S->mrb, c, aot_symbol(S, dep->name));
  }
  return m;
}

static int
is_builtin(aot_state *S, const aot_dep *dep, const struct RClass *found, mrb_method_t m)
{
  struct RClass *owner = mrbaot_class(S, dep->a);
  if (!MRB_METHOD_FUNC_P(m) || !owner || !stands_for(found, owner)) return 0;
  mrb_func_t first =
      S->replacements ? mrbaot_first_function(mrb_obj_value(S->replacements), owner, aot_symbol(S, dep->name)) : NULL;
  if (first && first != MRB_METHOD_FUNC(m)) return 0;
  if (dep->flags & AOT_DEP_CALLED) AOT_PART(S, mrb_func_t, functions)[dep->b] = MRB_METHOD_FUNC(m);
  return 1;
}

static int
is_attr(const struct RProc *p, mrb_func_t function, mrb_sym ivar)
{
  return MRB_PROC_CFUNC_P(p) && p->body.func == function && MRB_PROC_ENV_P(p) && mrb_symbol_p(p->e.env->stack[0]) &&
         mrb_symbol(p->e.env->stack[0]) == ivar;
}

/* The names of a Struct's members, or NULL if the class is none or takes keywords. */
static const struct RArray *
members_of(const aot_state *S, const struct RClass *c)
{
  if (!c || c->tt != MRB_TT_CLASS || MRB_INSTANCE_TT(c) != MRB_TT_STRUCT) return NULL;
  mrb_sym members = mrb_intern_check_cstr(S->mrb, "__members__"),
          keywords = mrb_intern_check_cstr(S->mrb, "@__keyword_init__");
  mrb_value names = mrb_undef_value(), takes_keywords = keywords ? own_variable(c, keywords) : names;
  for (; c && members && mrb_undef_p(names); c = c->super) names = own_variable(c, members);
  return mrb_array_p(names) && (mrb_undef_p(takes_keywords) || !mrb_test(takes_keywords)) ? mrb_ary_ptr(names) : NULL;
}

/* A reader and a writer look alike, so this must at least not be the other one. */
static int
is_member(const aot_state *S, const aot_dep *dep, struct RClass *found, const struct RProc *p)
{
  const struct RArray *names = members_of(S, found->tt == MRB_TT_ICLASS ? found->c : found);
  mrb_method_t other = mrb_method_search_vm(S->mrb, &found, aot_symbol(S, dep->a));
  if (!MRB_METHOD_UNDEF_P(other) && MRB_METHOD_PROC_P(other) && MRB_METHOD_PROC(other)->body.func == p->body.func)
    return 0;
  return names && dep->b < ARY_LEN(names) && MRB_PROC_CFUNC_P(p) && MRB_PROC_ENV_P(p) &&
         mrb_fixnum_p(p->e.env->stack[0]) && mrb_fixnum(p->e.env->stack[0]) == dep->b;
}

static int
is_struct_new(aot_state *S, const aot_dep *dep, mrb_method_t m)
{
  const struct RArray *names = members_of(S, mrbaot_class(S, dep->a));
  return names && ARY_LEN(names) == dep->b && MRB_METHOD_FUNC_P(m) && MRB_METHOD_FUNC(m) == mrb_instance_new;
}

static int
method_holds(aot_state *S, const aot_dep *dep, struct RClass *c)
{
  mrb_method_t m = mrbaot_lookup(S, dep, &c);
  if (MRB_METHOD_UNDEF_P(m)) return 0;
  if ((dep->flags & AOT_DEP_PUBLIC) && !aot_is_public(m) && !((dep->flags & AOT_DEP_PROTECTED) && aot_is_protected(m)))
    return 0;
  if (dep->kind == AOT_DEP_FOUND_IN) return stands_for(c, mrbaot_class(S, dep->a));
  if (dep->kind == AOT_DEP_STRUCT_NEW) return is_struct_new(S, dep, m);
  if (dep->kind == AOT_DEP_BUILTIN) return is_builtin(S, dep, c, m);
  if (!MRB_METHOD_PROC_P(m)) return 0;

  const struct RProc *p = MRB_METHOD_PROC(m);
#ifdef MRB_PROC_ALIAS
  if (MRB_PROC_ALIAS_P(p)) p = p->upper;
#endif
  switch (dep->kind) {
  case AOT_DEP_MEMBER: return is_member(S, dep, c, p);
  case AOT_DEP_READER: return is_attr(p, mrbaot_findings.reader, aot_symbol(S, dep->a));
  case AOT_DEP_WRITER: return is_attr(p, mrbaot_findings.writer, aot_symbol(S, dep->a));
  case AOT_DEP_PROC_CALL: return !MRB_PROC_CFUNC_P(p) && p->body.irep && p->body.irep->iseq[0] == OP_CALL;
  }
  p = mrbaot_bytecode_of(p);
  return is_body(S, p, dep->a);
}

/* ---- constants: the VM looks them up, once it is certain not to reach const_missing ---- */

/* Some VMs do not see what a module gained after it was included, so there the VM is asked too. */
static int
ancestors_have(mrb_state *mrb, const struct RClass *of, const struct RClass *first, const struct RClass *end,
               mrb_sym name)
{
  for (const struct RClass *c = first; c && c != end; c = c->super) {
    if (mrb_undef_p(own_variable(c, name))) continue;
    if (c->tt != MRB_TT_ICLASS ? !(c->flags & MRB_FL_CLASS_IS_PREPENDED)
                               : mrb_const_defined(mrb, mrb_obj_value((void *)of), name))
      return 1;
  }
  return 0;
}

static const struct RClass *
attached_class(const aot_state *S, const struct RClass *c)
{
  while (c && c->tt == MRB_TT_SCLASS) {
    mrb_value attached = own_variable(c, S->attached);
    c = is_namespace(attached) || mrb_sclass_p(attached) ? mrb_class_ptr(attached) : NULL;
  }
  return c;
}

static mrb_value
lexical_constant(const aot_state *S, const struct RProc *scope, mrb_sym name)
{
  mrb_state *mrb = S->mrb;
  int found = 0;
  for (const struct RProc *p = scope; p && !found; p = p->upper) {
    const struct RClass *c = MRB_PROC_TARGET_CLASS(p);
    found = c && c->tt != MRB_TT_ICLASS && !mrb_undef_p(own_variable(c, name));
  }
  const struct RClass *home =
      MRB_PROC_TARGET_CLASS(scope) ? attached_class(S, MRB_PROC_TARGET_CLASS(scope)) : mrb->object_class;
  /* The VM passes over the class's own table here, even where no scope has seen it. */
  found = found || (home && ancestors_have(mrb, home, MRB_PROC_TARGET_CLASS(scope) ? home->super : home, NULL, name));
  found = found ||
          (home && home->tt == MRB_TT_MODULE && ancestors_have(mrb, mrb->object_class, mrb->object_class, NULL, name));
  if (!found) return mrb_undef_value();
  const struct RProc *running = mrb->c->ci->proc;
  mrb->c->ci->proc = scope;
  mrb_value value = mrb_vm_const_get(mrb, name);
  mrb->c->ci->proc = running;
  return value;
}

static mrb_value
constant_value(aot_state *S, const aot_dep *dep)
{
  mrb_state *mrb = S->mrb;
  mrb_sym name = aot_symbol(S, dep->name);
  if (!(dep->flags & AOT_DEP_SCOPED)) {
    return aot_body_proc(S, dep->a) ? lexical_constant(S, aot_body_proc(S, dep->a), name) : mrb_undef_value();
  }
  struct RClass *c = mrbaot_class(S, dep->a);
  if (!c || !ancestors_have(mrb, c, c, c == mrb->object_class ? NULL : mrb->object_class, name))
    return mrb_undef_value();
  return mrb_const_get(mrb, mrb_obj_value(c), name);
}

/* A block looks constants up from its receiver's side too, so with a receiver none there may differ. */
static int
constant_holds(aot_state *S, const aot_dep *dep, const struct RClass *receiver)
{
  mrb_value value = constant_value(S, dep);
  for (const struct RClass *c = receiver; c; c = c->super) {
    mrb_value other = own_variable(c, aot_symbol(S, dep->name));
    if (!mrb_undef_p(other) && !mrb_obj_eq(S->mrb, other, value)) return 0;
  }
  if (dep->flags & AOT_DEP_IS_CLASS) return is_namespace(value) && mrb_class_ptr(value) == mrbaot_class(S, dep->b);
  if (dep->flags & AOT_DEP_IS_INTEGER) return mrb_integer_p(value) && mrb_integer(value) == S->gem->integers[dep->b];
  AOT_PART(S, mrb_value, constants)[dep->b] = value;
  return 1;
}

static int
class_variable_holds(aot_state *S, const aot_dep *dep)
{
  const struct RProc *p = aot_body_proc(S, dep->a);
  while (p && (!MRB_PROC_TARGET_CLASS(p) || MRB_PROC_TARGET_CLASS(p)->tt == MRB_TT_SCLASS)) p = p->upper;
  const struct RClass *holder = mrbaot_class(S, dep->b);
  if (!p || !holder || !inherits(MRB_PROC_TARGET_CLASS(p), holder)) return 0;
  for (const struct RClass *c = MRB_PROC_TARGET_CLASS(p); c; c = c->super) {
    if (c != holder && !mrb_undef_p(own_variable(c, aot_symbol(S, dep->name)))) return 0;
  }
  return 1;
}

/* ---- deps and groups ---- */

static int
allocates_objects(const struct RClass *c)
{
#ifdef MRB_UNDEF_ALLOCATOR_P
  if (MRB_UNDEF_ALLOCATOR_P(c)) return 0;
#endif
  return c->tt == MRB_TT_CLASS && (MRB_INSTANCE_TT(c) == MRB_TT_OBJECT || MRB_INSTANCE_TT(c) == MRB_TT_FALSE);
}

static int
holds(aot_state *S, const aot_dep *dep, struct RClass *c)
{
  switch (dep->kind) {
  case AOT_DEP_CONSTANT: return constant_holds(S, dep, c);
  case AOT_DEP_CLASS_VARIABLE: return class_variable_holds(S, dep);
  case AOT_DEP_KIND_OF: return c && mrbaot_class(S, dep->a) && inherits(c, mrbaot_class(S, dep->a)) == dep->b;
  case AOT_DEP_ALLOCATES: return c && allocates_objects(c);
  default: return c && method_holds(S, dep, c);
  }
}

static int
holds_as_compiled(aot_state *S, const aot_dep *dep)
{
  return holds(S, dep, dep->receiver == AOT_NONE ? NULL : mrbaot_class(S, dep->receiver));
}

/* checked[group] is the epoch when the group held, or that plus one when it did not. */
static int
check_group(aot_state *S, int index, uint32_t epoch, int *lookups)
{
  uint32_t *checked = AOT_PART(S, uint32_t, checked) + index;
  if ((*checked & ~1u) == epoch) return *checked == epoch;
  const aot_group *group = &S->gem->groups[index];
  const uint16_t *link = S->gem->links + group->first;
  int ok = 1;
  for (int i = 0; ok && i < group->deps; i++, link++) {
    uint8_t *held = AOT_PART(S, uint8_t, held) + *link / 8, bit = (uint8_t)(1 << *link % 8);
    if (*held & bit) continue;
    ++*lookups;
    if ((ok = holds_as_compiled(S, &S->gem->deps[*link])))
      *held |= bit;
    else if (S->gem->unmet)
      S->gem->unmet[*link] = 1;
  }
  for (int i = 0; ok && i < group->groups; i++) ok = check_group(S, *link++, epoch, lookups);
  *checked = epoch + !ok;
  return ok;
}

/* C code may give a class another singleton class, as picotest's stubs do. */
static void
forget_replaced_singletons(aot_state *S)
{
  struct RClass **classes = AOT_PART(S, struct RClass *, classes);
  for (int i = AOT_KINDS; i < S->gem->n_classes; i++) {
    const aot_class *path = &S->gem->classes[i - AOT_KINDS];
    if (path->name == AOT_NONE && classes[i] && (!classes[path->outer] || classes[path->outer]->c != classes[i]))
      classes[i] = NULL;
  }
}

int
mrbaot_check(aot_state *S, int group)
{
  uint32_t epoch = mrbaot_epoch;
  if (S->epoch != epoch) {
    S->epoch = epoch;
    forget_alike(S);
    forget_replaced_singletons(S);
    memset(S->lookups, 0, sizeof S->lookups);
    memset(AOT_PART(S, uint8_t, held), 0, S->gem->n_deps / 8u + 1);
    mrb_value replacements = own_variable(S->mrb->object_class, S->replaced);
    S->replacements = mrb_string_p(replacements) ? mrb_str_ptr(replacements) : NULL;
  }
  int arena = mrb_gc_arena_save(S->mrb), lookups = 1;
  int ok = check_group(S, group, epoch, &lookups);
  mrb_gc_arena_restore(S->mrb, arena);
  if (!mrbaot_findings.counter_works) MRBAOT_BUMP();
  return ok ? lookups : -lookups;
}

/* These two run inside native code, whose values are not rooted, so they must not allocate.
   They only meet deps of groups that were just checked, or give up on those that were never resolved. */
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

int
mrbaot_conforms(aot_state *S, struct RClass *c, int index)
{
  struct RClass *const *classes = AOT_PART(S, struct RClass *, classes);
  struct RClass **alike = AOT_PART(S, struct RClass *, alike) + index;
  if (!c || !classes[index] || !inherits(c, classes[index])) return 0;
  for (int kind = 0; kind < AOT_OBJECT; kind++) {
    if (c == classes[kind]) return 0;
  }
  for (const aot_dep *dep = S->gem->deps; dep < S->gem->deps + S->gem->n_deps; dep++) {
    if (dep->receiver != index || dep->kind == AOT_DEP_ALLOCATES || !is_resolved(S, dep)) continue;
    if (S->owed < AOT_DEBT_LIMIT) S->owed += AOT_DEBT_LOOKUP;
    if (!holds(S, dep, c) && holds(S, dep, classes[index])) return 0;
  }
  *alike = c;
  return 1;
}

int
mrbaot_holds_for(aot_state *S, mrb_value v, int dep)
{
  struct RClass *c = mrb_class(S->mrb, v);
  for (size_t i = 0; i < sizeof S->lookups / sizeof *S->lookups; i++) {
    if (S->lookups[i].c == c && S->lookups[i].dep == dep) return 1;
  }
  if (!is_resolved(S, &S->gem->deps[dep]) || !holds(S, &S->gem->deps[dep], c)) return 0;
  S->lookups[1] = S->lookups[0];
  S->lookups[0].c = c;
  S->lookups[0].dep = (uint16_t)dep;
  return 1;
}
