<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="ja">
<context>
    <name>App</name>
    <message><source>Save the chart</source><translation>グラフを保存</translation></message>
    <message><source>Save the chart…</source><translation>グラフを保存…</translation></message>
    <message><source>Auto</source><translation>自動</translation></message>
    <message><source>yes</source><translation>はい</translation></message>
    <message><source>no</source><translation>いいえ</translation></message>
    <message><source>Auto (%1)</source><translation>自動 (%1)</translation></message>
    <message><source>Goal</source><translation>目標</translation></message>
    <message><source>Minimise</source><translation>最小化</translation></message>
    <message><source>Deadline</source><translation>期限</translation></message>
    <message><source>Budget, $</source><translation>予算 ($)</translation></message>
    <message><source>Model</source><translation>モデル</translation></message>
    <message><source>Open a config.json, or drop one on the window</source><translation>config.json を開くか、ウィンドウにドロップします</translation></message>
    <message><source>Open a model's config</source><translation>モデルの設定を開く</translation></message>
    <message><source>A preset, a hub id or a config.json</source><translation>プリセット、Hub ID、config.json</translation></message>
    <message><source>List the presets</source><translation>プリセットの一覧</translation></message>
    <message><source>None: start it on each node</source><translation>なし (各ノードで起動)</translation></message>
    <message><source>Text…</source><translation>テキスト…</translation></message>
    <message><source>Train on a text file, not on random tokens</source><translation>ランダムなトークンではなくテキストファイルで学習します</translation></message>
    <message><source>Or a shape</source><translation>形状で指定</translation></message>
    <message><source>Layers</source><translation>層数</translation></message>
    <message><source>Hidden size</source><translation>隠れ次元</translation></message>
    <message><source>Heads</source><translation>ヘッド数</translation></message>
    <message><source>KV heads</source><translation>KV ヘッド数</translation></message>
    <message><source>FFN size</source><translation>FFN 次元</translation></message>
    <message><source>Vocabulary</source><translation>語彙数</translation></message>
    <message><source>Tied embeddings</source><translation>埋め込み共有</translation></message>
    <message><source>Experts</source><translation>エキスパート数</translation></message>
    <message><source>Experts a token</source><translation>有効エキスパート</translation></message>
    <message><source>Training</source><translation>学習</translation></message>
    <message><source>Method</source><translation>手法</translation></message>
    <message><source>Sequence length</source><translation>系列長</translation></message>
    <message><source>Global batch</source><translation>グローバルバッチ</translation></message>
    <message><source>Tokens</source><translation>トークン数</translation></message>
    <message><source>Precision</source><translation>精度</translation></message>
    <message><source>More</source><translation>詳細</translation></message>
    <message><source>Framework</source><translation>フレームワーク</translation></message>
    <message><source>Samples</source><translation>サンプル数</translation></message>
    <message><source>Epochs</source><translation>エポック数</translation></message>
    <message><source>Steps</source><translation>ステップ数</translation></message>
    <message><source>Optimizer</source><translation>オプティマイザ</translation></message>
    <message><source>LoRA rank</source><translation>LoRA ランク</translation></message>
    <message><source>LoRA targets</source><translation>LoRA 対象層</translation></message>
    <message><source>Attention</source><translation>アテンション</translation></message>
    <message><source>Fused kernels</source><translation>融合カーネル</translation></message>
    <message><source>Fused loss</source><translation>融合損失</translation></message>
    <message><source>Overlap</source><translation>通信の重ね合わせ</translation></message>
    <message><source>Images a sample</source><translation>画像数/サンプル</translation></message>
    <message><source>Image size</source><translation>画像サイズ</translation></message>
    <message><source>Trials</source><translation>試行数</translation></message>
    <message><source>Cluster</source><translation>クラスタ</translation></message>
    <message><source>Node</source><translation>ノード</translation></message>
    <message><source>This machine</source><translation>このマシン</translation></message>
    <message><source>Nodes</source><translation>ノード数</translation></message>
    <message><source>Spot</source><translation>スポット</translation></message>
    <message><source>GPUs</source><translation>GPU 数</translation></message>
    <message><source>GPU, for no node</source><translation>GPU で指定</translation></message>
    <message><source>GPUs to search</source><translation>探索する GPU</translation></message>
    <message><source>Providers</source><translation>プロバイダ</translation></message>
    <message><source>Most nodes</source><translation>最大ノード数</translation></message>
    <message><source>Network</source><translation>ネットワーク</translation></message>
    <message><source>Gb/s a node</source><translation>Gb/s/ノード</translation></message>
    <message><source>Host memory, GiB</source><translation>ホストメモリ GiB</translation></message>
    <message><source>$ a node-hour</source><translation>$/ノード時間</translation></message>
    <message><source>Layout</source><translation>レイアウト</translation></message>
    <message><source>Strategy</source><translation>戦略</translation></message>
    <message><source>Tensor (tp)</source><translation>テンソル (tp)</translation></message>
    <message><source>Pipeline (pp)</source><translation>パイプライン (pp)</translation></message>
    <message><source>Micro-batch</source><translation>マイクロバッチ</translation></message>
    <message><source>Recompute</source><translation>再計算</translation></message>
    <message><source>Offload</source><translation>オフロード</translation></message>
    <message><source>Shard group</source><translation>シャードグループ</translation></message>
    <message><source>Context (cp)</source><translation>コンテキスト (cp)</translation></message>
    <message><source>Context kind</source><translation>cp の方式</translation></message>
    <message><source>Expert (ep)</source><translation>エキスパート (ep)</translation></message>
    <message><source>Expert tp</source><translation>エキスパート tp</translation></message>
    <message><source>Sequence parallel</source><translation>系列並列</translation></message>
    <message><source>Schedule</source><translation>スケジュール</translation></message>
    <message><source>Virtual stages</source><translation>仮想ステージ</translation></message>
    <message><source>Tables</source><translation>埋め込みテーブル</translation></message>
    <message><source>Step</source><translation>ステップ</translation></message>
    <message><source>Memory</source><translation>メモリ</translation></message>
    <message><source>Time</source><translation>時間</translation></message>
    <message><source>Cost</source><translation>費用</translation></message>
    <message><source>Why</source><translation>理由</translation></message>
    <message><source>Apply</source><translation>適用</translation></message>
    <message><source>Stage</source><translation>ステージ</translation></message>
    <message><source>Drag to pan. Double-click, or Ctrl and the wheel, to zoom. Keys: W, A, S, D, and 0 for the whole step.</source><translation>ドラッグで移動、ダブルクリックまたは Ctrl+ホイールで拡大します。キー: W、A、S、D、0 で全体表示。</translation></message>
    <message><source>This shows a step of %1 micro-batches, not all %2.</source><translation>全 %2 個ではなく %1 個のマイクロバッチのステップを表示しています。</translation></message>
    <message><source>Colour and number by</source><translation>色と番号</translation></message>
    <message><source>tensor group (tp)</source><translation>テンソルグループ (tp)</translation></message>
    <message><source>pipeline (pp)</source><translation>パイプライン (pp)</translation></message>
    <message><source>data group (dp)</source><translation>データグループ (dp)</translation></message>
    <message><source>Click a point to plan on that cluster.</source><translation>点をクリックすると、そのクラスタで計画します。</translation></message>
    <message><source>Planning other sizes and clusters…</source><translation>他の規模とクラスタを計画しています…</translation></message>
    <message><source>Pin this scenario</source><translation>このシナリオをピン留め</translation></message>
    <message><source>Remove the last pin</source><translation>最後のピンを外す</translation></message>
    <message><source>Pin this scenario, then change the job to see what differs.</source><translation>シナリオをピン留めしてからジョブを変更すると、違いを表示します。</translation></message>
    <message><source>Run here</source><translation>このマシンで実行</translation></message>
    <message><source>Rehearse one rank</source><translation>1 ランクでリハーサル</translation></message>
    <message><source>Calibrate…</source><translation>較正…</translation></message>
    <message><source>Cancel</source><translation>キャンセル</translation></message>
    <message><source>Save the report…</source><translation>レポートを保存…</translation></message>
    <message><source>Save the report</source><translation>レポートを保存</translation></message>
    <message><source>Plan with this profile</source><translation>このプロファイルで計画</translation></message>
    <message><source>A run trains the job on this machine, and shows predicted beside measured. A rehearsal runs one rank of a plan of any size.</source><translation>実行すると、このマシンでジョブを学習し、予測と実測を並べて表示します。リハーサルは、どんな規模の計画でも 1 ランクだけを実行します。</translation></message>
    <message><source>Starting…</source><translation>開始しています…</translation></message>
    <message><source>Save this machine's profile</source><translation>このマシンのプロファイルを保存</translation></message>
    <message><source>Timing this machine: %1</source><translation>このマシンを計測しています: %1</translation></message>
    <message><source>Wrote %1.</source><translation>%1 を書き出しました。</translation></message>
    <message><source>These are CPU processes, not GPUs.</source><translation>GPU ではなく CPU プロセスでの値です。</translation></message>
    <message><source>Export launch files</source><translation>起動ファイルを書き出す</translation></message>
    <message><source>Your own training script, if any</source><translation>独自の学習スクリプト (任意)</translation></message>
    <message><source>For a trainer that loads it</source><translation>トレーナーが読み込む場合</translation></message>
    <message><source>Trainer</source><translation>トレーナー</translation></message>
    <message><source>Launcher</source><translation>ランチャー</translation></message>
    <message><source>Script</source><translation>スクリプト</translation></message>
    <message><source>Data set</source><translation>データセット</translation></message>
    <message><source>Folder</source><translation>フォルダ</translation></message>
    <message><source>Close</source><translation>閉じる</translation></message>
    <message><source>Write the files</source><translation>書き出す</translation></message>
    <message><source>Start it in %1 with: %2</source><translation>%1 で次を実行します: %2</translation></message>
    <message><source>Some of these files exist. Replace them?</source><translation>既存のファイルがあります。置き換えますか?</translation></message>
    <message><source>Planning…</source><translation>計画しています…</translation></message>
    <message><source>Plans</source><translation>計画</translation></message>
    <message><source>Timeline</source><translation>タイムライン</translation></message>
    <message><source>Scaling</source><translation>スケーリング</translation></message>
    <message><source>Compare</source><translation>比較</translation></message>
    <message><source>Run</source><translation>実行</translation></message>
    <message><source>Not the recommendation: %1</source><translation>推奨外: %1</translation></message>
    <message><source>Jobs</source><translation>ジョブ</translation></message>
    <message><source>&amp;File</source><translation>ファイル(&amp;F)</translation></message>
    <message><source>New</source><translation>新規</translation></message>
    <message><source>Open…</source><translation>開く…</translation></message>
    <message><source>Open a job</source><translation>ジョブを開く</translation></message>
    <message><source>Open recent</source><translation>最近のファイル</translation></message>
    <message><source>Save</source><translation>保存</translation></message>
    <message><source>Save as…</source><translation>名前を付けて保存…</translation></message>
    <message><source>Quit</source><translation>終了</translation></message>
    <message><source>&amp;Edit</source><translation>編集(&amp;E)</translation></message>
    <message><source>Undo</source><translation>元に戻す</translation></message>
    <message><source>Redo</source><translation>やり直す</translation></message>
    <message><source>&amp;Plan</source><translation>計画(&amp;P)</translation></message>
    <message><source>Pin the layout</source><translation>レイアウトを固定</translation></message>
    <message><source>Layout to Auto</source><translation>レイアウトを自動に</translation></message>
    <message><source>Pin to compare</source><translation>比較用にピン留め</translation></message>
    <message><source>Copy the command</source><translation>コマンドをコピー</translation></message>
    <message><source>Copied: %1</source><translation>コピーしました: %1</translation></message>
    <message><source>Export launch files…</source><translation>起動ファイルを書き出す…</translation></message>
    <message><source>&amp;View</source><translation>表示(&amp;V)</translation></message>
    <message><source>Dark theme</source><translation>ダークテーマ</translation></message>
    <message><source>Example</source><translation>サンプル</translation></message>
    <message><source>Save the changes to this job?</source><translation>このジョブの変更を保存しますか?</translation></message>
    <message><source>Save the job</source><translation>ジョブを保存</translation></message>
    <message><source>The launch files are written.</source><translation>起動ファイルを書き出しました。</translation></message>
    <message><source>This view has no chart.</source><translation>このビューにグラフはありません。</translation></message>
    <message><source>End the run that is under way?</source><translation>実行中の処理を終了しますか?</translation></message>
    <message><source>the current job</source><translation>現在のジョブ</translation></message>
</context>
<context>
    <name>Units</name>
    <message><source>min</source><translation>分</translation></message>
    <message><source>days</source><translation>日</translation></message>
</context>
<context>
    <name>Planner</name>
    <!-- base/messages/capacity.yaml -->
    <message><source>note_no_spot_price_left_out</source><translation>スポット価格がないため除外: %1。cluster.prices で指定できます。</translation></message>
    <message><source>note_no_on_demand_price_left_out</source><translation>オンデマンド価格がないため除外: %1。cluster.prices で指定できます。</translation></message>
    <message><source>note_nominal_length</source><translation>学習量の指定がないため、%1 ステップで比較しています。</translation></message>
    <message><source>nodes_not_a_range</source><translation>は範囲ではありません</translation></message>
    <!-- base/messages/catalogue.yaml -->
    <message><source>catalogue_ambiguous_gpu</source><translation>に当てはまる GPU が複数あります</translation></message>
    <!-- base/messages/common.yaml -->
    <message><source>verbatim</source><translation>%1</translation></message>
    <message><source>quoted</source><translation>'%1'</translation></message>
    <message><source>comma</source><translation>%1、%2</translation></message>
    <message><source>list_and</source><translation>%1、%2</translation></message>
    <message><source>list_or</source><translation>%1 または %2</translation></message>
    <message><source>colon</source><translation>%1: %2</translation></message>
    <message><source>space</source><translation>%1 %2</translation></message>
    <message><source>sentence</source><translation>%1。</translation></message>
    <message><source>use</source><translation>%1 にしてください。</translation></message>
    <message><source>remove_it</source><translation>削除してください。</translation></message>
    <message><source>did_you_mean</source><translation>%1 ではありませんか?</translation></message>
    <message><source>use_one_of_known</source><translation>%2 など、既知の %1 個の名前から選んでください。</translation></message>
    <!-- base/messages/documents.yaml -->
    <message><source>field_not_number</source><translation>は数値ではありません</translation></message>
    <message><source>field_too_small</source><translation>は小さすぎます</translation></message>
    <message><source>field_use_positive</source><translation>0 より大きい値にしてください。</translation></message>
    <message><source>field_use_at_least</source><translation>%1 以上にしてください。</translation></message>
    <message><source>field_too_large</source><translation>は大きすぎます</translation></message>
    <message><source>field_use_at_most</source><translation>%1 以下にしてください。</translation></message>
    <message><source>field_not_whole</source><translation>は整数ではありません</translation></message>
    <message><source>field_not_duration</source><translation>は時間の長さではありません</translation></message>
    <message><source>field_unknown_choice</source><translation>は不明な値です</translation></message>
    <!-- base/messages/forecast.yaml -->
    <message><source>mesh_one_gpu</source><translation>GPU 1 基</translation></message>
    <message><source>layout_with_traits</source><translation>%1 (%2)</translation></message>
    <message><source>trait_sequence_parallel</source><translation>系列並列</translation></message>
    <message><source>trait_context_ring</source><translation>コンテキストリング</translation></message>
    <message><source>trait_interleaved</source><translation>ステージあたり %1 チャンクのインターリーブ</translation></message>
    <message><source>trait_micro_batch</source><translation>マイクロバッチ %1</translation></message>
    <message><source>trait_accumulation</source><translation>勾配累積 %1 回</translation></message>
    <message><source>trait_no_accumulation</source><translation>勾配累積なし</translation></message>
    <message><source>trait_no_recomputation</source><translation>再計算なし</translation></message>
    <message><source>trait_offload_all</source><translation>重みとオプティマイザをホストに配置</translation></message>
    <message><source>trait_offload_optimizer</source><translation>オプティマイザをホストに配置</translation></message>
    <message><source>overflow_host</source><translation>ノードあたり %1 のホストメモリが必要で、搭載量 %3 を %2 超過します</translation></message>
    <message><source>absent_not_transformer</source><translation>Transformer モデル専用です</translation></message>
    <message><source>absent_one_gpu</source><translation>複数の GPU が必要です</translation></message>
    <message><source>absent_ruled_out</source><translation>固定したレイアウトにより対象外です</translation></message>
    <message><source>absent_nothing_divides</source><translation>このジョブを実行できるフレームワークに、GPU・ヘッド・層・バッチを割り切れるレイアウトがありません</translation></message>
    <message><source>absent_cannot_run</source><translation>実行できません: %1</translation></message>
    <message><source>absent_no_layout_keeps_choices</source><translation>指定を満たすレイアウトがありません</translation></message>
    <message><source>bottleneck_verdict</source><translation>律速は%1です。%2。</translation></message>
    <message><source>bottleneck_compute</source><translation>計算</translation></message>
    <message><source>bottleneck_communication</source><translation>通信</translation></message>
    <message><source>bottleneck_pipeline_bubble</source><translation>パイプラインバブル</translation></message>
    <message><source>bottleneck_kernel_launches</source><translation>カーネル起動</translation></message>
    <message><source>bottleneck_offload</source><translation>オフロード</translation></message>
    <message><source>bottleneck_further_share</source><translation>%1 %2</translation></message>
    <message><source>price_kind_spot</source><translation>スポット</translation></message>
    <message><source>note_no_price</source><translation>このノードの %1 価格は不明です。費用を出すには cluster.usd_per_node_hour を設定してください。</translation></message>
    <message><source>note_price_guessed</source><translation>%1 価格は推定値で、一次資料による確認はありません。</translation></message>
    <message><source>note_price_undated</source><translation>%1 価格は日付のない価格表によるものです。確認してください。</translation></message>
    <message><source>note_spot_interruptions</source><translation>スポットノードは %1 ノード時間に 1 回中断され、すぐ補充されると仮定しています。run.node_hours_per_interruption で変更できます。</translation></message>
    <message><source>note_whole_node_cost</source><translation>費用はノード全体のものです。</translation></message>
    <message><source>note_goal_needs_length</source><translation>トークン数、サンプル数、ステップ数のいずれかがないと、目標を確認できません。</translation></message>
    <message><source>note_misses_deadline</source><translation>期限 %1 を %2 超過します。</translation></message>
    <message><source>note_may_miss_deadline</source><translation>中央値は期限内ですが、1 割の実行は %1 を超えます。</translation></message>
    <message><source>note_over_budget</source><translation>予算 %2 を %1 超過します。</translation></message>
    <message><source>note_may_go_over_budget</source><translation>中央値は予算内ですが、1 割の実行は %1 を超えます。</translation></message>
    <message><source>note_sequence_too_long</source><translation>系列長がモデルの上限 %1 を超えています。</translation></message>
    <message><source>note_sliding_window</source><translation>スライディングウィンドウは flash-attn での実行として見積もっています。SDPA ではマスクが必要で、より遅くなります。</translation></message>
    <message><source>note_balanced_routing</source><translation>ルーティングは均等と仮定しています。偏ると時間とメモリが増えます。</translation></message>
    <message><source>note_experts_without_adapters</source><translation>PEFT と同様、ルーティングされるエキスパートにはアダプタを付けません。</translation></message>
    <message><source>note_unmeasured</source><translation>%1を含む実測が少ないため、ステップ時間の幅を広げています。較正すると手元の実測を反映できます。</translation></message>
    <message><source>unmeasured_gpu</source><translation>%1</translation></message>
    <message><source>unmeasured_network</source><translation>RDMA のないネットワーク</translation></message>
    <message><source>unmeasured_offload</source><translation>オフロード</translation></message>
    <message><source>unmeasured_recurrent</source><translation>再帰層</translation></message>
    <message><source>unmeasured_vision_tower</source><translation>ビジョンタワー</translation></message>
    <!-- base/messages/plan.yaml -->
    <message><source>plan_fits_only_under</source><translation>%1 でのみ収まります</translation></message>
    <message><source>plan_does_not_fit</source><translation>収まりません: %1</translation></message>
    <message><source>verdict_as_fast</source><translation>同等の速さ</translation></message>
    <message><source>verdict_but_tight</source><translation>%1が、メモリに余裕がない</translation></message>
    <message><source>verdict_but_needs</source><translation>%1が、%2 が必要</translation></message>
    <message><source>verdict_but_less_simple</source><translation>%1が、より複雑</translation></message>
    <message><source>verdict_nothing_fits_under</source><translation>%1 が必要 (%2 では収まらない)</translation></message>
    <message><source>verdict_only_tight_under</source><translation>%1 が必要 (%2 では余裕がない)</translation></message>
    <message><source>verdict_times_as_fast</source><translation>%2 なら %3 の最良より %1 倍速い</translation></message>
    <message><source>verdict_only_family</source><translation>収まる唯一の方式</translation></message>
    <message><source>verdict_fastest_under</source><translation>%1 で収まる中で最速</translation></message>
    <message><source>verdict_fastest_with_room</source><translation>余裕をもって収まる中で最速</translation></message>
    <message><source>plan_no_layout</source><translation>%1 には、指定を満たすレイアウトがありません。</translation></message>
    <message><source>remedy_offload</source><translation>オフロードする</translation></message>
    <message><source>remedy_open_key</source><translation>%1 を自動にする</translation></message>
    <message><source>remedy_open_layout</source><translation>レイアウトを自動にする</translation></message>
    <message><source>remedy_host_memory</source><translation>ノードあたり %1 GiB のホストメモリでオフロードする</translation></message>
    <message><source>remedy_nodes</source><translation>%1 ノード</translation></message>
    <message><source>remedy_seq_len</source><translation>系列長を %1 トークンにする</translation></message>
    <message><source>remedy_flash_attention</source><translation>Flash Attention を使う</translation></message>
    <message><source>remedy_freeze_vision</source><translation>ビジョンタワーを凍結する</translation></message>
    <message><source>remedy_fused_loss</source><translation>融合損失を使う</translation></message>
    <message><source>remedy_framework</source><translation>%1 を使う</translation></message>
    <!-- base/messages/report.yaml -->
    <message><source>dotted</source><translation>%1 · %2</translation></message>
    <message><source>stacked</source><translation>%1&#10;%2</translation></message>
    <message><source>indented</source><translation>  %1</translation></message>
    <message><source>with_aside</source><translation>%1 (%2)</translation></message>
    <message><source>figure_range</source><translation>%1 〜 %2</translation></message>
    <message><source>figure_increase</source><translation>+%1</translation></message>
    <message><source>figure_decrease</source><translation>-%1</translation></message>
    <message><source>work_full_training</source><translation>フル学習</translation></message>
    <message><source>work_adapter_rank</source><translation>%1 ランク %2</translation></message>
    <message><source>work_samples</source><translation>%1 サンプル/ステップ</translation></message>
    <message><source>work_images</source><translation>%2 の画像 %1 枚/ステップ</translation></message>
    <message><source>work_tokens</source><translation>%1 x %2 トークン/ステップ</translation></message>
    <message><source>work_tokens_and_images</source><translation>%1 x %2 トークン/ステップ (各系列に %4 ピクセルの画像 %3 枚)</translation></message>
    <message><source>cluster_of_one_node</source><translation>%1 ノード</translation></message>
    <message><source>cluster_of_nodes</source><translation>%1 ノード</translation></message>
    <message><source>recommend_layout</source><translation>%1 を推奨します。</translation></message>
    <message><source>recommend_layout_under</source><translation>%2 で %1 を推奨します。</translation></message>
    <message><source>figure_step</source><translation>%1/ステップ</translation></message>
    <message><source>figure_memory</source><translation>%1 / %2 GiB</translation></message>
    <message><source>figure_time_and_cost</source><translation>%1、%2</translation></message>
    <message><source>figure_length_tokens</source><translation>%1 トークンで %2</translation></message>
    <message><source>figure_length_samples</source><translation>%1 サンプルで %2</translation></message>
    <message><source>figure_length_steps</source><translation>%1 ステップで %2</translation></message>
    <message><source>figure_p90</source><translation>9 割は %1 以内</translation></message>
    <message><source>figure_of_capacity</source><translation>%1 中</translation></message>
    <message><source>figure_tight</source><translation>%1、余裕なし</translation></message>
    <message><source>effective_batch</source><translation>実効バッチ: %1 = dp %2 x マイクロバッチ %3 x 勾配累積 %4。</translation></message>
    <message><source>whole_run_medians</source><translation>時間と費用は中央値です。9 割の実行は %1 以内に終わります。</translation></message>
    <message><source>whole_run_checkpoints</source><translation>チェックポイントは %1 で、書き込みに %2 かかります。%3。想定される障害は %4 回、グッドプットは %5 です。</translation></message>
    <message><source>whole_run_interval</source><translation>%1 ごとに保存します</translation></message>
    <message><source>whole_run_no_checkpoint</source><translation>途中で保存する利点はありません</translation></message>
    <message><source>effort_proven</source><translation>%1 通りを探索し、%2 通りをシミュレートしました。これより速いレイアウトはありません。</translation></message>
    <message><source>effort_with_gap</source><translation>%1 通りを探索し、%2 通りをシミュレートしました。残りに %3% を超えて速いものはありません。</translation></message>
    <message><source>rate_line</source><translation>価格: %1。</translation></message>
    <message><source>rate_per_node_hour</source><translation>ノード時間あたり %1 (%2、%3)</translation></message>
    <message><source>rate_unknown</source><translation>不明</translation></message>
    <message><source>rate_spot</source><translation>スポット</translation></message>
    <message><source>rate_on_demand</source><translation>オンデマンド</translation></message>
    <message><source>rate_as_given</source><translation>指定値</translation></message>
    <message><source>rate_undated</source><translation>日付なし</translation></message>
    <message><source>choice_take</source><translation>%1 が%3です: %2。</translation></message>
    <message><source>choice_cheapest</source><translation>最安</translation></message>
    <message><source>choice_fastest</source><translation>最速</translation></message>
    <message><source>choice_within</source><translation> %2 以内で%1</translation></message>
    <message><source>choice_for_trials</source><translation>%1 (%2 試行、%3)</translation></message>
    <message><source>packing_of_trials</source><translation>試行あたり %1、同時に %2 件、%3</translation></message>
    <message><source>packing_one_gpu</source><translation>GPU %1 基</translation></message>
    <message><source>packing_gpus</source><translation>GPU %1 基</translation></message>
    <message><source>packing_one_round</source><translation>%1 巡</translation></message>
    <message><source>packing_rounds</source><translation>%1 巡</translation></message>
    <message><source>nearest_no_cluster</source><translation>目標を満たすクラスタはありません。</translation></message>
    <message><source>nearest_possible</source><translation>実現できる最も近い%1。%2 で %3 です。</translation></message>
    <message><source>nearest_deadline</source><translation>期限は %1</translation></message>
    <message><source>nearest_budget</source><translation>予算は %1</translation></message>
    <message><source>scaling_nothing_fits</source><translation>どの規模でも収まりません。「計画」タブに対策があります。</translation></message>
    <message><source>scaling_still_pays</source><translation>%1 ノードでも増設の効果があります。</translation></message>
    <message><source>scaling_one_tried</source><translation>1 ノードのみ試しました。</translation></message>
    <message><source>scaling_stay_on_one</source><translation>1 ノードが適切です</translation></message>
    <message><source>scaling_stops_paying</source><translation>%1 ノードを超えると割に合いません</translation></message>
    <message><source>scaling_no_layout</source><translation>%1: それ以上で動くレイアウトがありません。</translation></message>
    <message><source>scaling_slower</source><translation>%1: %2 ノードでは %3 倍遅くなります。</translation></message>
    <message><source>scaling_diminishes</source><translation>%1: 追加 1 台の効果が最初の %2 未満になります。</translation></message>
    <message><source>scaling_layout_is_cause</source><translation>原因は固定したレイアウトです: %1 ノードなら %2 で %3/ステップになります。</translation></message>
    <message><source>scaling_never_helps</source><translation>%1 では、どの速度でも 2 台目は効果がありません。</translation></message>
    <message><source>scaling_helps_from</source><translation>%1 では、ノードあたり %2 から 2 台目の効果があり、%4 から効率 %3 になります。</translation></message>
    <message><source>scaling_never_efficient</source><translation>%1 では、ノードあたり %2 から 2 台目の効果がありますが、効率 %3 には届きません。</translation></message>
    <message><source>scaling_own_network</source><translation>%1このノードは %2 です。</translation></message>
    <message><source>scaling_batch_limits</source><translation>%1 ノードではグローバルバッチ %2 が制約になります。ノード数に応じて増やせば改善しますが、収束が変わります。</translation></message>
    <message><source>compare_step</source><translation>%1のステップ時間は %3 の %2 倍です%4。</translation></message>
    <message><source>compare_memory</source><translation>GPU メモリは %1 倍です%2。</translation></message>
    <message><source>compare_causes</source><translation>: %1</translation></message>
    <message><source>ran_on_cpu_process</source><translation>%1。GPU ではなく %2 個の CPU プロセスで実行。</translation></message>
    <message><source>ran_on_cpu_processes</source><translation>%1。GPU ではなく %2 個の CPU プロセスで実行。</translation></message>
    <message><source>ran_on_gpus</source><translation>%1。%2 x %3 で実行。</translation></message>
    <message><source>ran_rehearsal</source><translation>%1。全 %3 ランク中のランク %2 を %4 でリハーサル。</translation></message>
    <message><source>ran_rehearsal_cpu</source><translation>GPU ではなく CPU プロセス</translation></message>
    <message><source>ran_on_other_device</source><translation>計画は %1 向けで、リハーサルはこのマシンの %2 で実行しました。メモリは参考になりますが、時間はなりません。</translation></message>
    <message><source>ran_other_stage</source><translation>予測したメモリは最も使用量の多いステージのもので、このランクのものではありません。</translation></message>
    <message><source>ran_steps</source><translation>ステップ %1 / %2</translation></message>
    <message><source>ran_loss</source><translation>損失 %1</translation></message>
    <message><source>ran_time_left</source><translation>残り %1</translation></message>
    <message><source>ran_until_stopped</source><translation>停止しました: %1。</translation></message>
    <message><source>title_cluster</source><translation>クラスタ</translation></message>
    <message><source>title_layout</source><translation>レイアウト</translation></message>
    <message><source>title_fits</source><translation>収まるか</translation></message>
    <message><source>title_cost</source><translation>費用</translation></message>
    <message><source>title_time</source><translation>時間</translation></message>
    <message><source>title_step</source><translation>ステップ</translation></message>
    <message><source>title_gpu_memory</source><translation>GPU メモリ</translation></message>
    <message><source>title_process_memory</source><translation>プロセスあたりのメモリ</translation></message>
    <message><source>title_fullest_gpu</source><translation>最大の GPU</translation></message>
    <message><source>title_host</source><translation>ホスト</translation></message>
    <message><source>title_peak_allocated</source><translation>ピーク割当量</translation></message>
    <message><source>title_between_steps</source><translation>ステップ間</translation></message>
    <message><source>title_peak_reserved</source><translation>ピーク予約量</translation></message>
    <message><source>title_on_device</source><translation>デバイス全体</translation></message>
    <message><source>title_predicted</source><translation>予測</translation></message>
    <message><source>title_measured</source><translation>実測</translation></message>
    <message><source>title_loss</source><translation>損失</translation></message>
    <message><source>title_peak_memory</source><translation>ピーク時の GPU メモリ</translation></message>
    <message><source>title_host_memory</source><translation>ホストメモリ</translation></message>
    <message><source>title_tensors</source><translation>ステップ中のテンソル</translation></message>
    <message><source>title_tensors_on_stage</source><translation>ステップ中のテンソル (ステージ %1)</translation></message>
    <message><source>title_step_parts</source><translation>ステップ時間の内訳</translation></message>
    <message><source>title_scaling</source><translation>スケーリング</translation></message>
    <message><source>title_cost_against_time</source><translation>時間と費用</translation></message>
    <message><source>caption_nodes</source><translation>ノード数</translation></message>
    <message><source>caption_layout</source><translation>レイアウト</translation></message>
    <message><source>caption_step</source><translation>ステップ</translation></message>
    <message><source>caption_time</source><translation>時間</translation></message>
    <message><source>caption_cost</source><translation>費用</translation></message>
    <message><source>caption_speedup</source><translation>高速化</translation></message>
    <message><source>caption_efficiency</source><translation>効率</translation></message>
    <message><source>caption_predicted</source><translation>予測</translation></message>
    <message><source>caption_measured</source><translation>実測</translation></message>
    <message><source>caption_error</source><translation>誤差</translation></message>
    <message><source>caption_median_error</source><translation>誤差の中央値</translation></message>
    <message><source>caption_before</source><translation>較正前</translation></message>
    <message><source>caption_after</source><translation>較正後</translation></message>
    <message><source>caption_capacity</source><translation>容量</translation></message>
    <message><source>caption_deadline</source><translation>期限</translation></message>
    <message><source>caption_budget</source><translation>予算</translation></message>
    <message><source>caption_throughput</source><translation>サンプル/秒</translation></message>
    <message><source>caption_perfect_scaling</source><translation>理想的なスケーリング</translation></message>
    <message><source>caption_predicted_scaling</source><translation>予測と効率</translation></message>
    <message><source>caption_each_gpu</source><translation>各 GPU</translation></message>
    <message><source>caption_each_node</source><translation>各ノード</translation></message>
    <message><source>caption_stage</source><translation>ステージ %1</translation></message>
    <message><source>caption_node</source><translation>ノード %1</translation></message>
    <message><source>caption_rank</source><translation>ランク %1</translation></message>
    <message><source>caption_minutes</source><translation>%1 分</translation></message>
    <message><source>cell_yes</source><translation>はい</translation></message>
    <message><source>cell_no</source><translation>いいえ</translation></message>
    <message><source>cell_only_just</source><translation>ぎりぎり</translation></message>
    <message><source>cell_tight_fit</source><translation>余裕なし</translation></message>
    <message><source>cell_nothing_fits</source><translation>収まりません</translation></message>
    <message><source>cell_batch_indivisible</source><translation>バッチを割り切れません</translation></message>
    <message><source>cell_batch_limits</source><translation>バッチが制約</translation></message>
    <message><source>cell_simulated</source><translation>シミュレーション</translation></message>
    <message><source>cell_another_device</source><translation>別のデバイス</translation></message>
    <message><source>cell_partly_simulated</source><translation>%1 (処理は実測、待ちはシミュレーション)</translation></message>
    <message><source>part_forward</source><translation>順伝播</translation></message>
    <message><source>part_backward</source><translation>逆伝播</translation></message>
    <message><source>part_recompute</source><translation>再計算</translation></message>
    <message><source>part_optimizer</source><translation>オプティマイザ</translation></message>
    <message><source>part_copies</source><translation>コピー</translation></message>
    <message><source>part_host</source><translation>ホスト待ち</translation></message>
    <message><source>part_data_parallel</source><translation>データ並列</translation></message>
    <message><source>part_tensor_parallel</source><translation>テンソル並列</translation></message>
    <message><source>part_context_parallel</source><translation>コンテキスト並列</translation></message>
    <message><source>part_expert_parallel</source><translation>エキスパート並列</translation></message>
    <message><source>part_pipeline_transfers</source><translation>パイプライン転送</translation></message>
    <message><source>part_pipeline_bubble</source><translation>パイプラインバブル</translation></message>
    <message><source>part_offload</source><translation>オフロード</translation></message>
    <message><source>part_weights</source><translation>重み</translation></message>
    <message><source>part_gradients</source><translation>勾配</translation></message>
    <message><source>part_activations</source><translation>活性値</translation></message>
    <message><source>part_logits</source><translation>ロジット</translation></message>
    <message><source>part_buffers</source><translation>バッファ</translation></message>
    <message><source>part_temporaries</source><translation>一時領域</translation></message>
    <message><source>part_fragmentation</source><translation>断片化</translation></message>
    <message><source>part_cuda_context</source><translation>コンテキストと NCCL</translation></message>
    <message><source>part_processes</source><translation>プロセス</translation></message>
    <message><source>part_loading</source><translation>読み込み・オフロード</translation></message>
    <message><source>fitted_gemm</source><translation>行列積</translation></message>
    <message><source>fitted_attention</source><translation>アテンション</translation></message>
    <message><source>fitted_elementwise</source><translation>要素ごとの演算</translation></message>
    <message><source>fitted_launches</source><translation>カーネル起動</translation></message>
    <message><source>fitted_host_copies</source><translation>ホストとのコピー</translation></message>
    <message><source>fitted_collectives</source><translation>集団通信</translation></message>
    <message><source>fitted_step_time</source><translation>ステップ時間</translation></message>
    <message><source>fitted_memory</source><translation>メモリ</translation></message>
    <message><source>lane_compute</source><translation>計算</translation></message>
    <message><source>lane_tensor</source><translation>テンソル</translation></message>
    <message><source>lane_context</source><translation>コンテキスト</translation></message>
    <message><source>lane_data</source><translation>データ</translation></message>
    <message><source>lane_replica</source><translation>レプリカ</translation></message>
    <message><source>lane_expert_tensor</source><translation>エキスパート tp</translation></message>
    <message><source>lane_expert</source><translation>エキスパート</translation></message>
    <message><source>lane_expert_data</source><translation>エキスパート dp</translation></message>
    <message><source>lane_next_stage</source><translation>次のステージ</translation></message>
    <message><source>lane_previous_stage</source><translation>前のステージ</translation></message>
    <message><source>lane_tied</source><translation>共有埋め込み</translation></message>
    <message><source>lane_world</source><translation>全体</translation></message>
    <message><source>lane_to_host</source><translation>ホストへ</translation></message>
    <message><source>lane_to_device</source><translation>デバイスへ</translation></message>
    <message><source>span_collective</source><translation>交換</translation></message>
    <message><source>span_wait</source><translation>待ち: %1</translation></message>
    <message><source>span_pass</source><translation>%1 ブロック %2、マイクロバッチ %3</translation></message>
    <message><source>span_start</source><translation>開始 %1</translation></message>
    <message><source>link_inside_node</source><translation>%1、GPU あたり %2 GB/s</translation></message>
    <message><source>link_between_nodes</source><translation>%1、ノードあたり %2 Gb/s</translation></message>
    <message><source>link_none_limits</source><translation>このステップを律速するリンクはありません。</translation></message>
    <message><source>link_limits_most</source><translation>最大の制約は %1 です: ステップの %2% が%3の通信待ちです。</translation></message>
    <message><source>link_more_nodes</source><translation>ほか %1 ノード</translation></message>
    <message><source>app_picture_too_large</source><translation>画像が大きすぎて PNG ファイルにできません</translation></message>
    <message><source>app_not_first_rank</source><translation>プロファイルを書き出すのはランチャーの最初のランクだけです</translation></message>
    <!-- base/messages/stack.yaml -->
    <message><source>help_attention</source><translation>アテンションのカーネル</translation></message>
    <message><source>help_fused_loss</source><translation>fp32 のロジット全体を保持しません</translation></message>
    <message><source>help_fused_kernels</source><translation>torch.compile、Liger、Transformer Engine、Apex など</translation></message>
    <message><source>help_overlap</source><translation>通信を計算と重ねます</translation></message>
    <message><source>help_reduce_dtype</source><translation>勾配を集約するときのデータ型</translation></message>
    <message><source>help_loading</source><translation>読み込み中にモデル全体を保持するプロセス</translation></message>
</context>
</TS>
