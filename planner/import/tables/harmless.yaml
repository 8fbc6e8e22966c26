# Keys that bear on neither memory nor a step's time, as shell patterns over any part of a dotted key, in lower case and
# with `_` for `-`. Import names every other key that it has not read as not understood.
optimization:
  [lr, "lr_*", "*_lr", "*_lr_*", learning_rate, "*warmup*", "adam_beta*", "adam_eps*", betas, eps, "*weight_decay*", max_grad_norm,
   "*clip*", "cosine_*", eta_min, scheduler, "*seed", "init_method*", "*loss_scale*", hysteresis, initial_scale_power, momentum,
   neftune_noise_alpha, "early_stop*", "loss_watchdog*", lora_alpha, alpha, "*use_rslora", lora_fan_in_fan_out, "pissa_*",
   init_weights, "loraplus_*", average_tokens_across_devices, calculate_per_token_loss, "*_aux_loss_coef*", moe_z_loss_coeff]
losses:
  [beta, rl_beta, pref_beta, pref_ftx, simpo_gamma, "*po_alpha", ld_alpha, sft_alpha, "epsilon*", delta, temperature, top_p, top_k,
   min_p, repetition_penalty, label_smoothing, loss_type, loss_weights, loss_agg_mode, center_rewards_coefficient, scale_rewards,
   "reward_funcs", reward_weights, "kl_*", "entropy_coef*", importance_sampling_level, "soft_*_length", overlong_filter,
   mask_truncated_completions, advantage_estimator, custom_reward_function, reward_manager, "norm_adv*", gamma, lam]
data:
  ["dataset*", split_dataset_ratio, label_names, "*_dataset", "*_datasets", "data_*path", data_dir, "*_file", "*_files", split, "*template*", system, default_system,
   "tokenizer*", "*_tokens", "*_token", tokens, "train_on_*", mask_history, assistant_only_loss, completion_only_loss,
   "*shuffle*", streaming, "preprocessing_*", "*_num_proc", overwrite_cache, load_from_cache_file, remove_unused_columns,
   skip_prepare_dataset, strict, columns, "truncation*", "filter_overlong*", "*_key", return_raw_chat, lazy_tokenize, lazy_preprocess,
   model_author, model_name, processor_type, mock_data, data_impl, "*_thinking*", max_samples, "*_persistent_workers",
   dataloader_pin_memory, dataloader_prefetch_factor, dataloader_drop_last, padding_side, num_workers, no_mmap_bin_files]
output:
  ["*output_dir", "save*", "*_save_*", "no_load_*", load, finetune, "resume*", "auto_resume*", "load_best*", metric_for_best_model,
   greater_is_better, "log*_steps", "logging*", "log_*", "*_logdir", logger, report_to, "*wandb*", "*swanlab*", "*mlflow*", "comet_*",
   "*tensorboard*", "*otel_metrics*", run_name, "project*", experiment_name, "hub_*", push_to_hub, plot_loss, disable_tqdm,
   steps_per_print, wall_clock_breakdown, "ckpt_*", "*_ckpt_*", checkpoint, metrics, profiling, dump_folder, description, merge_lora,
   add_version, default_local_dir, "*gather_16bit_weights_on_model_save", "*state_dict_type", "include_*", debug, "_*", do_train,
   num_completions_to_print, "exit_*", print_config]
# A job has no images unless it says so, and then no tower runs.
towers: [freeze_vit, freeze_aligner, freeze_vision_tower, freeze_multi_modal_projector]
# The peak of an evaluation is forecast from training.eval_samples.
evaluation:
  ["eval*", "*_eval*", "val_*", validation, test_freq, predict_with_generate, compute_accuracy, do_predict]
loading:
  [trust_remote_code, "*revision*", model_type, "*cache_dir", use_hf, check_model, low_cpu_mem_usage, hf_assets_path, use_fast_tokenizer,
   use_cache, "*quant_type", quantization_type, bnb_4bit_compute_dtype, bnb_4bit_quant_storage, external_plugins, use_cpu,
   experimental_skip_move_to_device, use_cpu_initialization, "*sync_module_states", recipe, "_target_", rope_scaling]
launching:
  ["master_*", "main_process_*", "*node_rank", machine_rank, local_rank, "rdzv*", standalone, local_addr, max_restarts, tee, role,
   redirects, local_ranks_filter, hostfile, same_network, compute_environment, main_training_function, downcast_bf16, gpu_ids, multi_gpu,
   "tpu_*", enable_cpu_affinity, deepspeed_multinode_launcher, "*timeout*", ddp_backend, distributed_backend, dist_env,
   ddp_find_unused_parameters, "vllm_server_*", "*auto_wrap_policy", "*transformer_layer_cls_to_wrap", "*use_orig_params", "*limit_all_gathers",
   zero_allow_untested_optimizer, zero_force_ds_cpu_optimizer, pin_memory, contiguous_gradients, allgather_partitions, reduce_scatter,
   round_robin_gradients, use_mcore_models, environment, code_source, max_retries, "rotary_*", norm_epsilon, critic_warmup]
