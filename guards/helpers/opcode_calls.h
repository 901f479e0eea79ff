/* Targets for the opcodes that call Ruby from C, without a frame of their own. */

// helper: aot_run_strcat
static mrb_value
aot_run_strcat(mrb_state *mrb, mrb_value self)
{
  mrb_str_concat(mrb, self, mrb->c->ci->stack[1]);
  return self;
}

// helper: aot_find_strcat
/* STRCAT, for an object that has to be asked for its to_s. */
AOT_CALLED const aot_target *
aot_find_strcat(aot_state *S)
{
  static const aot_target target = {NULL, 0, 0, mrbaot_invoke_unnamed, {aot_run_strcat}, NULL, NULL};
  return mrbaot_may_call_out(S) ? &target : NULL;
}

// helper: aot_run_getidx
static mrb_value
aot_run_getidx(mrb_state *mrb, mrb_value self)
{
  return mrb_hash_get(mrb, self, mrb->c->ci->stack[1]);
}

// helper: aot_find_getidx
/* GETIDX on a Hash, for a key that has to be asked for its hash and eql?. */
AOT_CALLED const aot_target *
aot_find_getidx(aot_state *S)
{
  static const aot_target target = {NULL, 0, 0, mrbaot_invoke_unnamed, {aot_run_getidx}, NULL, NULL};
  return mrbaot_may_call_out(S) ? &target : NULL;
}

// helper: aot_run_setidx
static mrb_value
aot_run_setidx(mrb_state *mrb, mrb_value self)
{
  mrb_value value = mrb->c->ci->stack[2];
  mrb_hash_set(mrb, self, mrb->c->ci->stack[1], value);
  return value;
}

// helper: aot_find_setidx
/* SETIDX, likewise. */
AOT_CALLED const aot_target *
aot_find_setidx(aot_state *S)
{
  static const aot_target target = {NULL, 0, 0, mrbaot_invoke_unnamed, {aot_run_setidx}, NULL, NULL};
  return mrbaot_may_call_out(S) ? &target : NULL;
}

// helper: aot_run_arycat
static mrb_value
aot_run_arycat(mrb_state *mrb, mrb_value self)
{
  mrb_value splat = mrb_ary_splat(mrb, mrb->c->ci->stack[1]);
  if (mrb_nil_p(self)) return splat;
  mrb_ary_concat(mrb, self, splat);
  return self;
}

// helper: aot_find_arycat
/* ARYCAT, for an object that has to be asked for its to_a. With nil on the left it is ARYSPLAT. */
AOT_CALLED const aot_target *
aot_find_arycat(aot_state *S)
{
  static const aot_target target = {NULL, 0, 0, mrbaot_invoke_unnamed, {aot_run_arycat}, NULL, NULL};
  return mrbaot_may_call_out(S) ? &target : NULL;
}
