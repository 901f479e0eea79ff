/* Calls whose callee is found at run time, and the variables of real frames and envs. */

// helper: aot_needs
/* What a call with so many arguments needs of its target. */
AOT_INLINE uint32_t
aot_needs(const aot_state *S, int64_t count, uint32_t others)
{
  return (uint32_t)1 << (count < AOT_PACKED ? count : (int64_t)AOT_PACKED) | others | S->run.needs;
}

// helper: aot_first_target
/* The row where the search for a method starts, if that will do. */
AOT_INLINE const aot_target *
aot_first_target(const aot_state *S, const struct RClass *c, mrb_sym name, uint32_t needs)
{
  const aot_target *first = S->targets.rows + (aot_target_hash(c, name) & S->targets.mask);
  return AOT_LIKELY(first->holder == c && first->name == name && !(first->refuses & needs)) ? first : NULL;
}

// helper: aot_class_of_immediate
/* Inlined, mrb_class makes gcc warn of a pointer that an immediate value does not have. */
AOT_CALLED struct RClass *
aot_class_of_immediate(mrb_state *mrb, mrb_value v)
{
  return mrb_class(mrb, v);
}

// helper: aot_class_to_search
AOT_INLINE struct RClass *
aot_class_to_search(const aot_state *S, mrb_value v)
{
  if (AOT_LIKELY(aot_is_heap(v))) return mrb_basic_ptr(v)->c;
  return mrb_fixnum_p(v) ? S->mrb->integer_class : aot_class_of_immediate(S->mrb, v);
}

// helper: aot_find_method
AOT_INLINE const aot_target *
aot_find_method(aot_state *S, mrb_value receiver, mrb_sym name, uint32_t needs)
{
  const aot_target *first = aot_first_target(S, aot_class_to_search(S, receiver), name, needs);
  return AOT_LIKELY(first) ? first : mrbaot_find_for(S, receiver, name, needs);
}

// helper: aot_find_filled
AOT_INLINE const aot_target *
aot_find_filled(aot_state *S, mrb_value receiver, mrb_sym name, uint32_t needs)
{
  struct RClass *c = aot_class_to_search(S, receiver);
  if (!c) return NULL;
  struct RClass *key = (struct RClass *)((uintptr_t)c + AOT_FILLED_TAG);
  const aot_target *first = aot_first_target(S, key, name, needs);
  return AOT_LIKELY(first) ? first : mrbaot_find_method(S, key, name, needs);
}

// helper: aot_find_super
/* The VMs disagree where to go on from a class that has had a module prepended. */
AOT_INLINE const aot_target *
aot_find_super(aot_state *S, const struct RClass *owner, mrb_sym name, uint32_t needs)
{
  if (AOT_RARE(owner->flags & MRB_FL_CLASS_IS_PREPENDED)) return NULL;
  return mrbaot_find_method(S, owner->super, name, needs | AOT_NEEDS_SUPER);
}

// helper: aot_find_block
AOT_INLINE const aot_target *
aot_find_block(aot_state *S, const struct RProc *p, uint32_t needs)
{
  const aot_target *first = S->targets.rows + (aot_target_hash(p->body.irep, 0) & S->targets.mask);
  int is_closure = (p->flags & (MRB_PROC_CFUNC_FL | MRB_PROC_ENVSET)) == MRB_PROC_ENVSET;
  if (AOT_LIKELY(is_closure && first->holder == p->body.irep && first->found_in == p->e.env->c &&
                 MRB_ENV_LEN(p->e.env) > 0 && !(first->refuses & needs)))
    return first;
  return mrbaot_find_block(S, p, needs);
}

// helper: aot_env_of
/* The env of the frame that many blocks further out than the closure's maker, or NULL. */
AOT_FOLDED struct REnv *
aot_env_of(const struct RProc *p, int level)
{
  while (p && level--) p = p->upper;
  return p && MRB_PROC_ENV_P(p) ? p->e.env : NULL;
}

// helper: aot_find_upvar
AOT_INLINE mrb_value *
aot_find_upvar(const struct RProc *p, int level, int index)
{
  const struct REnv *env = aot_env_of(p, level);
  return env && index < MRB_ENV_LEN(env) ? env->stack + index : NULL;
}

// helper: aot_store_upvar
AOT_INLINE void
aot_store_upvar(aot_state *S, const struct RProc *p, int level, mrb_value *slot, mrb_value v)
{
  *slot = v;
  if (aot_is_heap(v)) aot_write_barrier(S, aot_env_of(p, level));
}

// helper: aot_find_methods_block
/* Where `block_given?` looks from a block: in the env of the first method on the way out. NULL where it gives up, as it
   does in the first frame of a fiber. */
AOT_CALLED mrb_value *
aot_find_methods_block(aot_state *S, const struct RProc *p)
{
  const struct REnv *env = NULL;
  if (p == S->mrb->c->cibase->proc) return NULL;
  for (; p && !MRB_PROC_SCOPE_P(p); p = p->upper) env = MRB_PROC_ENV(p);
  return p && env && MRB_ENV_BIDX(env) < MRB_ENV_LEN(env) ? env->stack + MRB_ENV_BIDX(env) : NULL;
}

// helper: aot_has_variables
/* True for an object of none of the core's kinds, which may have instance variables. */
AOT_INLINE int
aot_has_variables(mrb_value v)
{
  if (!aot_is_heap(v)) return 0;
  int type = mrb_basic_ptr(v)->tt;
  return AOT_LIKELY(type == MRB_TT_OBJECT) || type == MRB_TT_DATA || type == MRB_TT_EXCEPTION || type == MRB_TT_CLASS ||
         type == MRB_TT_MODULE;
}

// helper: aot_is_sent_operators
/* True for a receiver that no operator's opcode serves itself. */
AOT_INLINE int
aot_is_sent_operators(mrb_value v)
{
  return aot_has_variables(v) || mrb_proc_p(v) || mrb_type(v) == MRB_TT_STRUCT;
}
