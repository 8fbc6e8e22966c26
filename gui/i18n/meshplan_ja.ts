<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="ja">
<context>
    <name>App</name>
    <message><source>Click to select, drag to pan, Ctrl and the wheel to zoom. Keys: W A S D; 0 for the whole step; comma, full stop, ↑ and ↓ select; F fits the selection.</source><translation>クリックで選択、ドラッグで移動、Ctrl+ホイールで拡大。キー: W A S D、0 で全体、カンマ・ピリオド・↑・↓ で選択、F で選択部分を拡大。</translation></message>
    <message><source>Configs, data and logs</source><translation>設定・データ・ログ</translation></message>
    <message><source>Reading %1…</source><translation>%1 を読み込み中…</translation></message>
    <message><source>Each cell is planned on its own. Click one to make it the job.</source><translation>各セルは個別に計画されます。クリックするとそのジョブになります。</translation></message>
    <message><source>Values, with commas between them</source><translation>値（カンマ区切り）</translation></message>
    <message><source>Across</source><translation>横</translation></message>
    <message><source>Down</source><translation>縦</translation></message>
    <message><source>Recompute</source><translation>再計算</translation></message>
    <message><source>Micro-batch</source><translation>マイクロバッチ</translation></message>
    <message><source>What if</source><translation>もしも</translation></message>
    <message><source>Save the chart</source><translation>グラフを保存</translation></message>
    <message><source>Save the chart…</source><translation>グラフを保存…</translation></message>
    <message><source>Auto</source><translation>自動</translation></message>
    <message><source>yes</source><translation>はい</translation></message>
    <message><source>no</source><translation>いいえ</translation></message>
    <message><source>Auto (%1)</source><translation>自動 (%1)</translation></message>
    <message><source>Goal</source><translation>目標</translation></message>
    <message><source>Model</source><translation>モデル</translation></message>
    <message><source>Open a config.json, or drop one on the window</source><translation>config.json を開くか、ウィンドウにドロップします</translation></message>
    <message><source>Open a model's config</source><translation>モデルの設定を開く</translation></message>
    <message><source>A preset, a hub id or a config.json</source><translation>プリセット、Hub ID、config.json</translation></message>
    <message><source>List the presets</source><translation>プリセットの一覧</translation></message>
    <message><source>None: start it on each node</source><translation>なし (各ノードで起動)</translation></message>
    <message><source>Text…</source><translation>テキスト…</translation></message>
    <message><source>Train on a text file, not on random tokens</source><translation>ランダムなトークンではなくテキストファイルで学習します</translation></message>
    <message><source>Or a shape</source><translation>形状で指定</translation></message>
    <message><source>Training</source><translation>学習</translation></message>
    <message><source>More</source><translation>詳細</translation></message>
    <message><source>Reference, teacher and rollout</source><translation>参照モデル・教師・ロールアウト</translation></message>
    <message><source>Data</source><translation>データ</translation></message>
    <message><source>Open a data file</source><translation>データファイルを開く</translation></message>
    <message><source>A file, or mean=500, std=300</source><translation>ファイル、または mean=500, std=300</translation></message>
    <message><source>Steps</source><translation>ステップ数</translation></message>
    <message><source>Cluster</source><translation>クラスタ</translation></message>
    <message><source>This machine</source><translation>このマシン</translation></message>
    <message><source>Layout</source><translation>レイアウト</translation></message>
    <message><source>Step</source><translation>ステップ</translation></message>
    <message><source>Memory</source><translation>メモリ</translation></message>
    <message><source>Time</source><translation>時間</translation></message>
    <message><source>Cost</source><translation>費用</translation></message>
    <message><source>Why</source><translation>理由</translation></message>
    <message><source>Apply</source><translation>適用</translation></message>
    <message><source>Stage</source><translation>ステージ</translation></message>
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
    <message><source>Your script</source><translation>スクリプト</translation></message>
    <message><source>Dry run</source><translation>ドライラン</translation></message>
    <message><source>Runs your code, with your rights, on a virtual GPU of this cluster</source><translation>このクラスタの仮想 GPU 上で、あなたの権限でコードを実行します</translation></message>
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
    <message><source>map_too_many_values</source><translation>1 つの軸に指定できる値は %1 個までです。</translation></message>
    <message><source>map_needs_values</source><translation>%1 の値をカンマ区切りで入力してください。</translation></message>
    <message><source>map_edge</source><translation>収まらなくなる境界</translation></message>
    <message><source>map_does_not_fit</source><translation>収まらない</translation></message>
    <message><source>map_no_price</source><translation>価格不明</translation></message>
    <message><source>map_cannot_run</source><translation>実行不可</translation></message>
    <message><source>map_token_cost</source><translation>100 万トークンの費用</translation></message>
    <message><source>map_run_cost</source><translation>学習全体の費用</translation></message>
    <message><source>map_sample_time</source><translation>1 サンプルの時間</translation></message>
    <message><source>caption_critical_path</source><translation>クリティカルパス（下線）</translation></message>
    <message><source>span_is_critical</source><translation>クリティカルパス上</translation></message>
    <message><source>span_holds</source><translation>テンソル %1</translation></message>
    <message><source>span_begins_with</source><translation>最初は %1</translation></message>
    <message><source>span_share</source><translation>%1（ステップの %2）</translation></message>
    <message><source>lane_passes</source><translation>パス</translation></message>
    <message><source>held_running</source><translation>実行中のブロックの%1</translation></message>
    <message><source>held_buffers</source><translation>%1、%2 個</translation></message>
    <message><source>held_checkpoints</source><translation>再計算する層の入力、%1 個</translation></message>
    <message><source>held_saved</source><translation>%1 が保存、%2 個</translation></message>
    <message><source>caption_share</source><translation>テンソルに占める割合</translation></message>
    <message><source>caption_size</source><translation>サイズ</translation></message>
    <message><source>caption_kind</source><translation>種類</translation></message>
    <message><source>title_largest_at_peak</source><translation>ピーク時の大きなテンソル</translation></message>
    <message><source>caption_whole_step_peak</source><translation>ステップ全体のピーク %1</translation></message>
    <message><source>caption_peak</source><translation>ピーク %1</translation></message>
    <message><source>part_not_tensors</source><translation>アロケータ・コンテキスト・NCCL</translation></message>
    <message><source>worker_estimate_part</source><translation>`estimate` か `plan` を使ってください。</translation></message>
    <message><source>caption_rack</source><translation>ラック %1</translation></message>
    <message><source>caption_slice</source><translation>スライス %1</translation></message>
    <message><source>worker_lacks_part</source><translation>には別のソフトウェアが必要です。ワーカーは NVIDIA の GPU と CPU で動きます</translation></message>
    <message><source>note_cheaper_accelerator</source><translation>%1 なら費用は約 %2、時間は %3 ですが、ジョブを %4 に移す必要があります。この予測は不確かで、価格は %5 時点のものです。--gpu-types %6 で計画できます。</translation></message>
    <message><source>help_cluster_slices</source><translation>TPU のスライス数または NVL72 のラック数。既定はチップが収まる最小の数</translation></message>
    <message><source>unmeasured_pairing</source><translation>このチップでの %1</translation></message>
    <message><source>note_software_needs_part</source><translation>%1 は他のアクセラレータ向けのモデルで、%2 向けではありません。予測は動くものとして設定を使います。</translation></message>
    <message><source>note_part_needs_software</source><translation>%1 が %2 で動くことは確認されていません。%3 が必要です。予測は動くものとして設定を使います。</translation></message>
    <message><source>slice_use_chips</source><translation>近いサイズ (チップ数): %1。</translation></message>
    <message><source>slice_has_no_shape</source><translation>は %1 のスライスにないサイズです</translation></message>
    <message><source>slices_too_few</source><translation>は %1 チップには足りません。1 つに入るのは最大 %2 です</translation></message>
    <message><source>slices_give_size</source><translation>全スライスの合計チップ数を cluster.gpus に指定してください。</translation></message>
    <message><source>slices_outnumber_nodes</source><translation>はノード数 %1 を超えています</translation></message>
    <message><source>slices_need_domain</source><translation>はスライスやラックの数ですが、%1 にはありません</translation></message>
    <message><source>racks_of_size</source><translation>%2 基のラック %1 台</translation></message>
    <message><source>slices_of_shape</source><translation>%2 のスライス %1 個</translation></message>
    <message><source>part_weight_gradient</source><translation>重みの勾配</translation></message>
    <message><source>part_input_gradient</source><translation>入力の勾配</translation></message>
    <message><source>note_split_recomputes_again</source><translation>PyTorch は重みの勾配のためにチェックポイントした層をもう一度再計算しますが、予測には含まれません。逆伝播の分割は再計算なしの場合にだけ有効です。</translation></message>
    <message><source>unmeasured_split_backward</source><translation>分割した逆伝播</translation></message>
    <message><source>trait_uneven_stages</source><translation>%1〜%2 層のチャンク</translation></message>
    <message><source>not_chunks_of_schedule</source><translation>は %1 が 1 ステージに割り当てるチャンク数ではありません</translation></message>
    <!-- base/messages/calibration.yaml -->
    <message><source>calibration_needs_node</source><translation>指定が必要です。測定値からは、どのマシンを出発点にするか分かりません</translation></message>
    <message><source>calibration_see_nodes</source><translation>`meshplan list nodes` を参照してください。</translation></message>
    <message><source>calibration_nodes_with_gpu</source><translation>同じ GPU を積んだノード: %1。</translation></message>
    <message><source>calibration_other_gpu</source><translation>の GPU は %1 ですが、測定値は %2 のものです</translation></message>
    <message><source>calibration_other_gpu_hint</source><translation>その GPU を積んだノードを出発点にしてください。</translation></message>
    <message><source>calibration_nothing_usable</source><translation>使える測定値がありません</translation></message>
    <message><source>calibration_nothing_usable_hint</source><translation>ステップ時間、予約メモリ、計測時間のいずれかを指定してください。割当メモリは計算で求めるため、較正には使いません。</translation></message>
    <!-- base/messages/capacity.yaml -->
    <message><source>note_no_spot_price_left_out</source><translation>スポット価格がないため除外: %1。cluster.prices で指定できます。</translation></message>
    <message><source>note_no_on_demand_price_left_out</source><translation>オンデマンド価格がないため除外: %1。cluster.prices で指定できます。</translation></message>
    <message><source>note_gpu_hours_for_cost</source><translation>%1 価格が不明なため、費用の代わりに GPU 時間を使います。</translation></message>
    <message><source>note_gpu_hours_and_no_budget</source><translation>%1 価格が不明なため、費用の代わりに GPU 時間を使い、予算は確認しません。</translation></message>
    <message><source>note_unpriced_is_dearest</source><translation>%1 価格のないノードは、価格のあるどのノードよりも高いとみなします。</translation></message>
    <message><source>note_nominal_length</source><translation>学習量の指定がないため、%1 ステップで比較しています。</translation></message>
    <message><source>cluster_list_empty</source><translation>空です</translation></message>
    <message><source>cluster_list_empty_hint</source><translation>1 つ以上指定するか、削除してください。</translation></message>
    <message><source>nodes_not_a_range</source><translation>は範囲ではありません</translation></message>
    <message><source>nodes_not_a_range_hint</source><translation>1-8 のように入力してください。</translation></message>
    <message><source>nodes_range_backwards</source><translation>は範囲が逆です</translation></message>
    <message><source>nodes_range_backwards_hint</source><translation>%1-%2 にしてください。</translation></message>
    <message><source>max_nodes_leaves_no_size</source><translation>では候補の規模が残りません</translation></message>
    <message><source>max_nodes_below_size</source><translation>はジョブの規模より少ないノード数です</translation></message>
    <message><source>max_nodes_hint</source><translation>増やすか、削除してください。</translation></message>
    <message><source>filter_matches_no_node</source><translation>に当てはまるノードがありません</translation></message>
    <message><source>gpu_leaves_no_nodes</source><translation>は 1 台のマシンの指定なので、選べるノードがありません</translation></message>
    <message><source>gpu_leaves_no_nodes_hint</source><translation>特定の GPU を積んだノードを探索するには gpu_types を使ってください。</translation></message>
    <message><source>gpus_fill_no_node</source><translation>ではどの種類のノードも埋められません</translation></message>
    <message><source>gpus_fill_no_node_hint</source><translation>8 の倍数にしてください。</translation></message>
    <message><source>goal_needs_length</source><translation>学習量の指定が必要です</translation></message>
    <message><source>goal_needs_length_hint</source><translation>トークン数、サンプル数、ステップ数のいずれかを指定してください。</translation></message>
    <message><source>vary_malformed_hint</source><translation>cluster.nodes=1,2,4 のように入力してください。</translation></message>
    <!-- base/messages/catalogue.yaml -->
    <message><source>catalogue_ambiguous_gpu</source><translation>に当てはまる GPU が複数あります</translation></message>
    <message><source>catalogue_gpu_not_node</source><translation>はノードではなく GPU です</translation></message>
    <message><source>catalogue_give_as_gpu</source><translation>gpu に指定するか、それを積んだノードを探索するなら gpu_types に指定してください。</translation></message>
    <message><source>catalogue_cannot_detect</source><translation>はここから調べられません</translation></message>
    <message><source>catalogue_name_node_or_gpu</source><translation>ノードか GPU を指定してください。</translation></message>
    <message><source>catalogue_constant_unused</source><translation>このノードにないものの設定です</translation></message>
    <!-- base/messages/common.yaml -->
    <message><source>verbatim</source><translation>%1</translation></message>
    <message><source>verbatim.The ranks are CPU processes. Nothing here says how a GPU would do.</source><translation>ランクは CPU プロセスです。GPU での性能を示すものではありません。</translation></message>
    <message><source>note_run_on_each_node</source><translation>%1 台の各ノードで、NODE_RANK をそのノードの番号に、HOST をノード 0 のアドレスにして実行してください。</translation></message>
    <message><source>note_needs_efa</source><translation>予測は aws-ofi-nccl 1.7 以降による EFA の使用が前提です。NCCL_DEBUG=INFO で NCCL が使うネットワークを確認できます。</translation></message>
    <message><source>note_needs_rdma</source><translation>予測は RDMA の使用が前提です。%1 は環境ごとに異なるため設定していません。</translation></message>
    <message><source>note_starts_train_py</source><translation>train.py を起動します。「スクリプト」で変更できます。</translation></message>
    <message><source>note_use_batch</source><translation>%1 はバッチサイズ %2 を使う必要があります。Trainer なら $MESHPLAN_TRAINING_ARGUMENTS のファイルから読み込めます。</translation></message>
    <message><source>note_load_model</source><translation>モデルは %1、アテンションは %2 で読み込んでください。</translation></message>
    <message><source>note_trainer_shares_sequences</source><translation>Trainer は各系列をグループ内の %1 ランクで分担します。独自のループでは自分で分割する必要があります。</translation></message>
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
    <message><source>file_is_a_folder</source><translation>フォルダです</translation></message>
    <message><source>file_name_one_in_folder</source><translation>その中のファイルを指定してください。</translation></message>
    <message><source>file_unreadable</source><translation>読み込めません: %1</translation></message>
    <message><source>file_check_path</source><translation>パスを確認してください。</translation></message>
    <message><source>file_too_large</source><translation>%1 MiB を超えています</translation></message>
    <message><source>file_check_it_is_right</source><translation>正しいファイルか確認してください。</translation></message>
    <message><source>file_not_text</source><translation>UTF-8 または UTF-16 のテキストではありません</translation></message>
    <message><source>file_save_as_utf8</source><translation>UTF-8 で保存してください。</translation></message>
    <message><source>file_unwritable</source><translation>%1 に書き込めません: %2</translation></message>
    <message><source>file_format_too_new</source><translation>はこのプログラムより新しい形式です</translation></message>
    <message><source>file_update_meshplan</source><translation>meshplan を更新してください。</translation></message>
    <message><source>doc_invalid</source><translation>正しい %1 ではありません: %2</translation></message>
    <message><source>doc_check_json</source><translation>カンマ、引用符、括弧を確認してください。</translation></message>
    <message><source>doc_check_toml</source><translation>括弧と引用符を確認してください。</translation></message>
    <message><source>doc_check_yaml</source><translation>括弧と引用符を確認し、インデントにはスペースを使ってください。</translation></message>
    <message><source>doc_second_document</source><translation>2 つ目の YAML ドキュメントが始まっています</translation></message>
    <message><source>doc_keep_one_document</source><translation>1 ファイルに 1 つだけにしてください。</translation></message>
    <message><source>doc_recursive_alias</source><translation>エイリアスが自身を参照しています</translation></message>
    <message><source>doc_too_many_values</source><translation>値が多すぎます</translation></message>
    <message><source>doc_too_deep</source><translation>入れ子が深すぎます</translation></message>
    <message><source>doc_deeper_than</source><translation>入れ子が %1 段を超えています</translation></message>
    <message><source>doc_check_brackets</source><translation>括弧を確認してください。</translation></message>
    <message><source>doc_bad_key</source><translation>短い名前ではないキーがあります</translation></message>
    <message><source>doc_write_key_and_value</source><translation>`key: value` の形で書いてください。</translation></message>
    <message><source>doc_repeated_key</source><translation>%1 行目でも指定されています</translation></message>
    <message><source>doc_keep_one_of_two</source><translation>どちらか一方にしてください。</translation></message>
    <message><source>doc_has_no_keys</source><translation>には設定できるキーがありません</translation></message>
    <message><source>doc_set_whole</source><translation>全体をまとめて設定してください。</translation></message>
    <message><source>doc_empty_value</source><translation>空の値</translation></message>
    <message><source>doc_a_list</source><translation>リスト</translation></message>
    <message><source>doc_this_file</source><translation>このファイル</translation></message>
    <message><source>doc_this_section</source><translation>このセクション</translation></message>
    <message><source>field_not_single</source><translation>は単一の値ではありません</translation></message>
    <message><source>field_give_one</source><translation>名前か数値を 1 つ指定してください。</translation></message>
    <message><source>field_not_boolean</source><translation>は真偽値ではありません</translation></message>
    <message><source>field_use_boolean</source><translation>true または false にしてください。</translation></message>
    <message><source>field_not_number</source><translation>は数値ではありません</translation></message>
    <message><source>field_write_number</source><translation>128、1.5e9、500M、2B のように入力してください。</translation></message>
    <message><source>field_too_small</source><translation>は小さすぎます</translation></message>
    <message><source>field_use_positive</source><translation>0 より大きい値にしてください。</translation></message>
    <message><source>field_use_at_least</source><translation>%1 以上にしてください。</translation></message>
    <message><source>field_too_large</source><translation>は大きすぎます</translation></message>
    <message><source>field_use_at_most</source><translation>%1 以下にしてください。</translation></message>
    <message><source>field_not_whole</source><translation>は整数ではありません</translation></message>
    <message><source>field_not_duration</source><translation>は時間の長さではありません</translation></message>
    <message><source>field_write_duration</source><translation>90m、24h、3d のように入力してください。</translation></message>
    <message><source>field_unknown_choice</source><translation>は不明な値です</translation></message>
    <message><source>field_not_list</source><translation>はリストではありません</translation></message>
    <message><source>field_write_list</source><translation>[a, b] のように入力してください。</translation></message>
    <message><source>field_not_map</source><translation>がキーを書くべき場所にあります</translation></message>
    <message><source>field_write_pairs</source><translation>`key: value` の組で書いてください。</translation></message>
    <message><source>field_unknown_key</source><translation>不明なキーです</translation></message>
    <message><source>field_unknown_key_set_to</source><translation>不明なキーです (値は '%1')</translation></message>
    <message><source>field_missing</source><translation>指定がありません</translation></message>
    <message><source>field_add_it</source><translation>追加してください。</translation></message>
    <message><source>field_excluded_by</source><translation>は %1 と同時に指定されています</translation></message>
    <message><source>csv_no_header</source><translation>見出し行がありません</translation></message>
    <message><source>csv_name_columns</source><translation>%1 から列名を付けてください。</translation></message>
    <message><source>csv_unclosed_quote</source><translation>引用符が閉じていません</translation></message>
    <message><source>csv_close_quote</source><translation>閉じてください。</translation></message>
    <message><source>csv_repeated_column</source><translation>が 2 つの列の見出しになっています</translation></message>
    <message><source>csv_keep_one_column</source><translation>どちらか一方にしてください。</translation></message>
    <message><source>csv_cell_without_column</source><translation>に対応する列がありません</translation></message>
    <message><source>csv_name_or_quote</source><translation>列名を付けるか、区切り文字を含むセルを引用符で囲んでください。</translation></message>
    <message><source>csv_ambiguous_comma</source><translation>のカンマは小数点とも桁区切りとも読めます</translation></message>
    <message><source>csv_use_decimal_point</source><translation>小数点にはピリオドを使うか、桁区切りを外してください。</translation></message>
    <message><source>registry_no_such_file</source><translation>は存在しません</translation></message>
    <message><source>registry_check_path</source><translation>%1 を確認してください。</translation></message>
    <message><source>registry_unknown_name</source><translation>は既知の %1 にありません</translation></message>
    <message><source>http_no_libcurl</source><translation>libcurl がインストールされていません (Debian では libcurl4)</translation></message>
    <message><source>http_bad_scheme</source><translation>アドレスが http:// でも https:// でも始まっていません</translation></message>
    <message><source>http_bad_header</source><translation>%1 ヘッダーが 1 行のテキストではありません</translation></message>
    <message><source>http_answer_too_large</source><translation>応答が %1 MiB を超えています</translation></message>
    <message><source>http_endless_redirects</source><translation>リダイレクトが終わりません</translation></message>
    <message><source>progress_cancelled</source><translation>探索はキャンセルされました</translation></message>
    <!-- base/messages/dry_run.yaml -->
    <message><source>dry_needs_script</source><translation>dry-run にはスクリプトが必要です</translation></message>
    <message><source>dry_give_script</source><translation>例: meshplan dry-run --gpu h100 -- train.py --lr 2e-5</translation></message>
    <message><source>dry_no_such_script</source><translation>はファイルでもプログラムでもありません</translation></message>
    <message><source>dry_failed</source><translation>スクリプトは終了ステータス %1 で失敗しました。</translation></message>
    <message><source>dry_never_stepped</source><translation>スクリプトは逆伝播とオプティマイザのステップを行わずに終了しました。</translation></message>
    <message><source>dry_never_used_gpu</source><translation>スクリプトは GPU を使わずに終了しました。</translation></message>
    <message><source>dry_note_cluster_only</source><translation>ジョブからはクラスタだけを使いました。モデル、バッチ、レイアウトはスクリプトのものです。</translation></message>
    <message><source>dry_note_even_routing</source><translation>トークンはエキスパートに均等に割り当てました。実際のルーターは不均等で、より遅くなります。</translation></message>
    <message><source>dry_note_flash_stand_in</source><translation>アテンションは PyTorch 内蔵の FlashAttention-2 で実行しました。flash-attn が未インストールの場合の代用です。</translation></message>
    <message><source>dry_note_cudnn_workspace</source><translation>cuDNN のワークスペースは推定値です。</translation></message>
    <message><source>dry_note_branches</source><translation>仮想 GPU の値は本物ではなく、スクリプトは %1 でその値により分岐しました。実際の実行では逆に進むことがあります。</translation></message>
    <message><source>dry_note_unmodelled</source><translation>次の演算にはコストモデルがなく、転送バイト数で見積もっています: %1。</translation></message>
    <message><source>dry_rank_of</source><translation>%2 ランク中のランク %1</translation></message>
    <message><source>dry_on_virtual</source><translation>仮想 %2 上の %1</translation></message>
    <message><source>dry_parameters</source><translation>%1（%2 パラメータ）</translation></message>
    <message><source>dry_tokens_a_step</source><translation>1 ステップ %1 x %2 トークン</translation></message>
    <message><source>dry_samples_a_step</source><translation>1 ステップ %1 サンプル</translation></message>
    <message><source>dry_fits</source><translation>収まります。</translation></message>
    <message><source>dry_fits_just</source><translation>収まりますが、余裕はわずかです。</translation></message>
    <message><source>dry_ran_out</source><translation>収まりません。%1、%3 を確保済みの状態で %2 を要求し、メモリが不足しました。</translation></message>
    <message><source>dry_while_starting</source><translation>最初のステップの前に</translation></message>
    <message><source>dry_in_phase</source><translation>ステップ %2 の%1で</translation></message>
    <message><source>dry_where</source><translation>場所は %1 です。</translation></message>
    <message><source>dry_needs</source><translation>メモリに上限がなければ %1 を確保し、GPU の %3 に対して少なくとも %2 が必要です。以下はその実行の内容です。</translation></message>
    <message><source>dry_memory_figures</source><translation>%4 のうち、確保 %1、予約 %2、デバイス全体 %3。</translation></message>
    <message><source>dry_step_figures</source><translation>1 ステップは %1（おそらく %2〜%3）です。</translation></message>
    <message><source>dry_rates</source><translation>毎秒 %1 サンプル、MFU %2</translation></message>
    <message><source>dry_title_memory</source><translation>デバイスメモリ</translation></message>
    <message><source>dry_at_its_peak</source><translation>%1 中、ピーク時</translation></message>
    <message><source>dry_part_cache</source><translation>アロケータのキャッシュ</translation></message>
    <message><source>dry_title_tensors</source><translation>ピーク時の大きなテンソル</translation></message>
    <message><source>dry_title_modules</source><translation>時間のかかるモジュール</translation></message>
    <message><source>dry_title_synchronisations</source><translation>ホストが GPU を待つ箇所</translation></message>
    <message><source>dry_times_a_step</source><translation>1 ステップに %1 回</translation></message>
    <message><source>dry_gpu_idles</source><translation>その後 GPU は %1 待機</translation></message>
    <message><source>dry_plan_agrees</source><translation>plan もこのレイアウトを選びます。</translation></message>
    <message><source>dry_plan_gains</source><translation>plan なら %2 で時間が %1 短くなります。</translation></message>
    <message><source>dry_plan_fits</source><translation>plan なら %3 で、%1、1 ステップ %2 で収まります。</translation></message>
    <message><source>dry_plan_remedies</source><translation>収まるレイアウトはありません。次のいずれかなら収まります:</translation></message>
    <message><source>dry_plan_nothing</source><translation>plan は収まるレイアウトを見つけられません。</translation></message>
    <message><source>dry_progress</source><translation>スクリプトは %2 ステップ中 %1 ステップを終えました</translation></message>
    <!-- base/messages/export.yaml -->
    <message><source>unknown_target</source><translation>は既知のターゲットにありません</translation></message>
    <message><source>second_target</source><translation>は %2 に続く 2 つ目の %1 です</translation></message>
    <message><source>name_one_target_of_each</source><translation>トレーナーとランチャーは 1 つずつまでにしてください。</translation></message>
    <message><source>launcher_takes_no_trainer</source><translation>%1 はトレーナーを受け付けません</translation></message>
    <message><source>the_target</source><translation>ターゲット %1</translation></message>
    <message><source>the_target_on_cpus</source><translation>CPU 上のターゲット %1</translation></message>
    <message><source>target_has_no_layout</source><translation>%1 には、指定を満たすレイアウトがありません</translation></message>
    <message><source>no_target_can_run</source><translation>実行できるターゲットがありません。ジョブを変更するか、レイアウトの指定を減らしてください。</translation></message>
    <message><source>targets_that_can_run</source><translation>実行できるターゲット: %1。</translation></message>
    <message><source>nothing_fits_targets</source><translation>%1これは %2 で実行できる範囲での結果です。「計画」タブに対策があります。</translation></message>
    <message><source>target_changes_framework</source><translation>ジョブの指定は %1 ですが、予測は %3 に対応する %2 のプロファイルによるものです。</translation></message>
    <message><source>target_fixes_setting</source><translation>%3 では %1 が常に %2 なので、この予測でもそうしています。</translation></message>
    <message><source>target_drops_setting</source><translation>%2 のファイルでは %1 を適用できないため、ファイルにもこの予測にも含めていません。</translation></message>
    <message><source>export_chose_cluster</source><translation>ジョブはクラスタを指定していないため、%1 x %2 向けのファイルです。</translation></message>
    <message><source>export_needs_utf8</source><translation>パスまたは引数が UTF-8 のテキストではありません</translation></message>
    <message><source>export_rename_it</source><translation>名前を変更してください。</translation></message>
    <message><source>export_folder_empty</source><translation>空です</translation></message>
    <message><source>export_name_a_folder</source><translation>フォルダを指定してください。</translation></message>
    <message><source>export_file_is_folder</source><translation>フォルダです</translation></message>
    <message><source>export_cannot_make_folder</source><translation>フォルダを作成できません: %1</translation></message>
    <message><source>export_write_elsewhere</source><translation>別の場所に書き出してください。</translation></message>
    <message><source>export_file_exists</source><translation>すでに存在します</translation></message>
    <message><source>export_use_force</source><translation>別のフォルダに書き出すか、置き換えてください。</translation></message>
    <!-- base/messages/forecast.yaml -->
    <message><source>mesh_one_gpu</source><translation>GPU 1 基</translation></message>
    <message><source>mesh_tables_sharded</source><translation>%1、テーブルを %2 単位で分割</translation></message>
    <message><source>mesh_tables_sharded.table</source><translation>%1、テーブル単位で分割</translation></message>
    <message><source>mesh_tables_sharded.row</source><translation>%1、行単位で分割</translation></message>
    <message><source>mesh_expert_parallel</source><translation>%1、ep %2</translation></message>
    <message><source>mesh_expert_tensor_parallel</source><translation>%1、エキスパート tp %2</translation></message>
    <message><source>mesh_shard_group</source><translation>%1、%2 ランクで分割</translation></message>
    <message><source>layout_with_traits</source><translation>%1 (%2)</translation></message>
    <message><source>layout_on_mesh_with_traits</source><translation>%1 (%2) (%3)</translation></message>
    <message><source>trait_sequence_parallel</source><translation>系列並列</translation></message>
    <message><source>trait_context_ring</source><translation>コンテキストリング</translation></message>
    <message><source>trait_interleaved</source><translation>ステージあたり %1 チャンクのインターリーブ</translation></message>
    <message><source>trait_micro_batch</source><translation>マイクロバッチ %1</translation></message>
    <message><source>trait_accumulation</source><translation>勾配累積 %1 回</translation></message>
    <message><source>trait_no_accumulation</source><translation>勾配累積なし</translation></message>
    <message><source>trait_recomputation</source><translation>%1 の再計算</translation></message>
    <message><source>trait_recomputation.full</source><translation>全層を再計算</translation></message>
    <message><source>trait_recomputation.selective</source><translation>選択的再計算</translation></message>
    <message><source>trait_recomputation.attention</source><translation>アテンションを再計算</translation></message>
    <message><source>trait_no_recomputation</source><translation>再計算なし</translation></message>
    <message><source>trait_offload_all</source><translation>重みとオプティマイザをホストに配置</translation></message>
    <message><source>trait_offload_optimizer</source><translation>オプティマイザをホストに配置</translation></message>
    <message><source>overflow_host</source><translation>ノードあたり %1 のホストメモリが必要で、搭載量 %3 を %2 超過します</translation></message>
    <message><source>overflow_state</source><translation>重み・勾配・オプティマイザ状態に GPU あたり %1 かかり、合計 %2 で %3 超過します</translation></message>
    <message><source>overflow_activations</source><translation>活性値に GPU あたり %1 かかり、合計 %2 で %3 超過します</translation></message>
    <message><source>overflow_buffers</source><translation>集約した重みとバッファに GPU あたり %1 かかり、合計 %2 で %3 超過します</translation></message>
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
    <message><source>bottleneck_exposed_share</source><translation>ステップの %1 は通信待ち</translation></message>
    <message><source>bottleneck_further_share</source><translation>%1 は%2</translation></message>
    <message><source>price_kind_spot</source><translation>スポット</translation></message>
    <message><source>price_kind_on_demand</source><translation>オンデマンド</translation></message>
    <message><source>note_no_price</source><translation>このノードの %1 価格は不明です。費用を出すには cluster.usd_per_node_hour を設定してください。</translation></message>
    <message><source>note_price_guessed</source><translation>%1 価格は推定値で、一次資料による確認はありません。</translation></message>
    <message><source>note_price_undated</source><translation>%1 価格は日付のない価格表によるものです。確認してください。</translation></message>
    <message><source>note_spot_interruptions</source><translation>スポットノードは %1 ノード時間に 1 回中断され、すぐ補充されると仮定しています。run.node_hours_per_interruption で変更できます。</translation></message>
    <message><source>note_whole_node_cost</source><translation>費用はノード全体のものです。</translation></message>
    <message><source>note_checkpoint_host_memory</source><translation>非同期チェックポイントはノードあたり %1 のホストメモリを使いますが、空きは %2 しかありません。</translation></message>
    <message><source>note_mostly_downtime</source><translation>チェックポイントと障害に、学習そのものより長い時間がかかります。より速いストレージ、非同期チェックポイント、別の保存間隔を試してください。</translation></message>
    <message><source>note_slow_loader</source><translation>データローダーが GPU に追いつきません: ノードあたり毎秒 %2 サンプル必要ですが、供給は %1 です。そのためステップは %4 ではなく %3 かかり、学習時間にも含めています。</translation></message>
    <message><source>note_slow_storage</source><translation>ストレージが GPU に追いつきません: %2 GB/s 必要ですが、供給は %1 GB/s です。そのためステップは %4 ではなく %3 かかり、学習時間にも含めています。</translation></message>
    <message><source>note_one_trial</source><translation>これは %1 試行のうちの 1 つです。`meshplan plan` は全試行をクラスタに割り当てます。</translation></message>
    <message><source>note_seq_len_ignored</source><translation>このモデルのサンプルはテキストではないため、training.seq_len は使いません。</translation></message>
    <message><source>note_goal_needs_length</source><translation>トークン数、サンプル数、ステップ数のいずれかがないと、目標を確認できません。</translation></message>
    <message><source>note_misses_deadline</source><translation>期限 %1 を %2 超過します。</translation></message>
    <message><source>note_may_miss_deadline</source><translation>中央値は期限内ですが、1 割の実行は %1 を超えます。</translation></message>
    <message><source>note_over_budget</source><translation>予算 %2 を %1 超過します。</translation></message>
    <message><source>note_may_go_over_budget</source><translation>中央値は予算内ですが、1 割の実行は %1 を超えます。</translation></message>
    <message><source>note_gpu_guesses</source><translation>%1 のプロファイルの %2 は推定値で、出典による確認はありません。</translation></message>
    <message><source>note_node_guesses</source><translation>ノード %1 のプロファイルの %2 は推定値で、出典による確認はありません。</translation></message>
    <message><source>note_node_guesses.local</source><translation>このマシンのプロファイルの %2 は推定値で、出典による確認はありません。</translation></message>
    <message><source>note_unnamed_node_guesses</source><translation>この名前のないノードのプロファイルの %1 は推定値で、出典による確認はありません。</translation></message>
    <message><source>note_attention_stand_in</source><translation>%1 には %2 がないため、%3 として見積もっています。</translation></message>
    <message><source>precision_not_on_gpu</source><translation>は %1 では動きません</translation></message>
    <message><source>note_framework_would_refuse</source><translation>このレイアウトは原理的には可能ですが、%1。</translation></message>
    <message><source>note_sequence_too_long</source><translation>系列長がモデルの上限 %1 を超えています。</translation></message>
    <message><source>note_sliding_window</source><translation>スライディングウィンドウは flash-attn での実行として見積もっています。SDPA ではマスクが必要で、より遅くなります。</translation></message>
    <message><source>note_no_sdpa_so_eager</source><translation>transformers にはこのアテンションの SDPA カーネルがないため、eager で実行します。対応する flash カーネルがあれば training.attention を設定してください。</translation></message>
    <message><source>note_needs_flash_kernel</source><translation>このアテンションには対応する flash カーネルが必要です。なければ eager になり、はるかに多くのメモリを使います。</translation></message>
    <message><source>note_recurrent_plain</source><translation>再帰層は、%1 を使わない素の PyTorch での実行として見積もっています。インストール済みなら stack.model_kernels を設定してください。</translation></message>
    <message><source>note_recurrent_kernels</source><translation>再帰層は %1 のカーネルを使うものとして見積もっています。使わない場合は数倍のメモリが必要で、stack.model_kernels=false で確認できます。</translation></message>
    <message><source>note_mxfp4_kept</source><translation>エキスパートは 4 ビットのままです。Unsloth など、そのまま学習できるスタックが必要です。transformers は 16 ビットに展開します。</translation></message>
    <message><source>note_mxfp4_unpacked</source><translation>チェックポイントの MXFP4 エキスパートは学習時の精度に展開します。</translation></message>
    <message><source>note_idle_vision_tower</source><translation>サンプルはテキストのみとみなし、ビジョンタワーは保持するだけで使いません。training.images を設定してください。</translation></message>
    <message><source>note_even_lookups</source><translation>参照は各行に均等に分散すると仮定しています。</translation></message>
    <message><source>note_skips_dropout</source><translation>%1 はモデルのドロップアウトを使わずに学習します。</translation></message>
    <message><source>note_balanced_routing</source><translation>ルーティングは均等と仮定しています。偏ると時間とメモリが増えます。</translation></message>
    <message><source>note_learned_routing</source><translation>ルーターの偏りは中程度と仮定し、最も重いランクで時間とメモリを決めています。実際はさらに偏ることもあります。</translation></message>
    <message><source>note_expandable_segments</source><translation>PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True で %1 減り、収まる確率は %2 になります。training.allocator を expandable にしてください。</translation></message>
    <message><source>likely_fault</source><translation>%1 は %2 かかりました。正常なマシンの %4 の %3 倍です。%5 を確認してください。</translation></message>
    <message><source>cause_network</source><translation>NCCL のソケット通信や遅いリンク (NCCL_DEBUG=INFO で分かります)</translation></message>
    <message><source>cause_peer_access</source><translation>ピアアクセスのない GPU (nvidia-smi topo -p2p r)</translation></message>
    <message><source>cause_pcie</source><translation>レーン数の減った PCIe スロット</translation></message>
    <message><source>cause_loader</source><translation>追いつかないデータローダー</translation></message>
    <message><source>cause_throttling</source><translation>スロットリング中または共有中の GPU</translation></message>
    <message><source>cause_other_job</source><translation>ジョブファイルとの食い違い (精度など)</translation></message>
    <message><source>calibration_fitting</source><translation>プロファイルをフィッティング中</translation></message>
    <message><source>note_experts_without_adapters</source><translation>ルーティングされるエキスパートにはアダプタを付けないものとしています。PEFT 0.19 以降は多くのモデルで付けるため、その場合は lora.experts を設定してください。</translation></message>
    <message><source>note_experts_in_4_bits</source><translation>ルーティングされるエキスパートは 4 ビットで数えています。transformers 5 では bitsandbytes が量子化しないため、lora.quantize_experts を false にするか、フレームワーク trl を使ってください。</translation></message>
    <message><source>note_no_fp32_flash</source><translation>Flash Attention には fp32 のカーネルがありません。SDPA の省メモリカーネルを同等として見積もっています。</translation></message>
    <message><source>note_convergence_changes</source><translation>%1を使うと収束が変わります。同じ品質により多くのステップが必要になることがありますが、その分は含めていません。</translation></message>
    <message><source>relaxation_compression</source><translation>勾配圧縮</translation></message>
    <message><source>relaxation_local_sgd</source><translation>ローカル SGD</translation></message>
    <message><source>relaxation_parameter_servers</source><translation>非同期パラメータサーバー</translation></message>
    <message><source>relaxation_async_pipeline</source><translation>非同期パイプライン</translation></message>
    <message><source>note_servers_not_in_cost</source><translation>サーバーがオプティマイザの状態を保持しますが、費用には含めていません。</translation></message>
    <message><source>note_unmeasured</source><translation>%1を含む実測が少ないため、ステップ時間の幅を広げています。較正すると手元の実測を反映できます。</translation></message>
    <message><source>unmeasured_gpu</source><translation>%1</translation></message>
    <message><source>unmeasured_network</source><translation>RDMA のないネットワーク</translation></message>
    <message><source>unmeasured_recurrent</source><translation>再帰層</translation></message>
    <message><source>unmeasured_features</source><translation>アテンションも畳み込みもないモデル</translation></message>
    <message><source>unmeasured_vision_tower</source><translation>ビジョンタワー</translation></message>
    <message><source>unmeasured_relaxation</source><translation>緩和した同期</translation></message>
    <!-- base/messages/import.yaml -->
    <message><source>assumed_setting</source><translation>%1: %2 (%3)</translation></message>
    <!-- base/messages/job.yaml -->
    <message><source>job_name_a_model</source><translation>プリセットか config.json を、ジョブまたは --model で指定してください。</translation></message>
    <message><source>job_not_a_setting</source><translation>は KEY=VALUE の形ではありません</translation></message>
    <message><source>job_write_setting_like</source><translation>layout.tp=2 のように入力してください。</translation></message>
    <message><source>job_epochs_need_samples</source><translation>にはデータセットの大きさが必要です</translation></message>
    <message><source>job_add_samples</source><translation>サンプル数を追加するか、代わりにトークン数かステップ数を指定してください。</translation></message>
    <message><source>job_needs_tower</source><translation>には、meshplan がビジョンタワーを把握している言語モデルが必要です</translation></message>
    <message><source>job_has_no_images</source><translation>は画像を扱わないモデルでは意味がありません</translation></message>
    <message><source>job_image_size_is_fixed</source><translation>は、このタワーがすべての画像を拡縮または分割する %1 ピクセルと異なります</translation></message>
    <message><source>job_count_tiles</source><translation>削除して、各タイルを 1 枚の画像として数えてください。</translation></message>
    <message><source>job_has_no_tokens</source><translation>はこのモデルでは意味がありません</translation></message>
    <message><source>job_give_samples</source><translation>代わりにサンプル数かステップ数を指定してください。</translation></message>
    <message><source>job_needs_sample_size</source><translation>にはサンプルの大きさが必要です</translation></message>
    <message><source>job_add_sample_bytes</source><translation>run.sample_bytes を追加してください。</translation></message>
    <message><source>job_cluster_is_open</source><translation>クラスタが決まっていませんが、ここでは 1 つに決める必要があります</translation></message>
    <message><source>job_give_flag_or_plan</source><translation>%1 を指定するか、`meshplan plan` に選ばせてください。</translation></message>
    <message><source>job_goes_with_gpu</source><translation>はノードではなく gpu と組み合わせて使います</translation></message>
    <message><source>job_name_a_gpu</source><translation>gpu を指定するか、代わりに gpus を指定してください。</translation></message>
    <message><source>job_names_no_node</source><translation>空です</translation></message>
    <message><source>job_name_one_node</source><translation>1 つ以上指定するか、削除してください。</translation></message>
    <message><source>job_too_many_for_machine</source><translation>は 1 台のマシンには多すぎます</translation></message>
    <message><source>job_name_a_node</source><translation>計画するノードを指定してください。</translation></message>
    <message><source>job_partial_nodes</source><translation>では %1 基のノードを埋められません</translation></message>
    <message><source>job_gpus_clash</source><translation>はクラスタの他のキーと矛盾します</translation></message>
    <message><source>job_give_gpus_apart</source><translation>gpu と gpus を別々に指定してください。</translation></message>
    <message><source>job_not_a_price</source><translation>はドル建ての価格ではありません</translation></message>
    <message><source>job_write_price_like</source><translation>12.50 のように入力するか、省略してください。</translation></message>
    <message><source>job_price_of_unknown_node</source><translation>は既知のノードにありません</translation></message>
    <message><source>job_two_prices</source><translation>に異なる価格が 2 つあります</translation></message>
    <message><source>job_keep_one_price</source><translation>1 つにしてください。</translation></message>
    <message><source>job_no_prices</source><translation>価格がありません</translation></message>
    <message><source>job_give_price_columns</source><translation>node と usd_per_hour の列を作り、ノードごとに 1 行書いてください。</translation></message>
    <message><source>job_not_a_price_list</source><translation>は NODE=USD のリストではありません</translation></message>
    <message><source>job_write_price_list_like</source><translation>p5.48xlarge=31.5 のように入力してください。</translation></message>
    <message><source>help_model</source><translation>プリセット、Hub ID、config.json のパス、または形状</translation></message>
    <message><source>help_model_layers</source><translation>Transformer の層数</translation></message>
    <message><source>help_model_hidden</source><translation>残差ストリームの幅</translation></message>
    <message><source>help_model_heads</source><translation>クエリのヘッド数</translation></message>
    <message><source>help_model_kv_heads</source><translation>キーとバリューのヘッド数</translation></message>
    <message><source>help_model_ffn</source><translation>MLP の中間次元</translation></message>
    <message><source>help_model_vocab</source><translation>語彙のトークン数</translation></message>
    <message><source>help_model_mlp</source><translation>行列が 3 つか 2 つか</translation></message>
    <message><source>help_model_tied_embeddings</source><translation>出力層が埋め込みの重みを共有します</translation></message>
    <message><source>help_model_experts</source><translation>層あたりのエキスパート数</translation></message>
    <message><source>help_model_experts_per_token</source><translation>トークンごとに使うエキスパート数</translation></message>
    <message><source>help_framework</source><translation>学習に使うスタック</translation></message>
    <message><source>help_seq_len</source><translation>系列あたりのトークン数</translation></message>
    <message><source>help_images</source><translation>系列あたりの画像数</translation></message>
    <message><source>help_image_size</source><translation>ピクセル数 (例: 224、800x1344)</translation></message>
    <message><source>help_global_batch</source><translation>オプティマイザ 1 ステップあたりの系列数、ペア数、画像数、またはトークン数 (例: 4M tokens)</translation></message>
    <message><source>help_tokens</source><translation>学習量 (例: 2B)</translation></message>
    <message><source>help_samples</source><translation>データセットの大きさ</translation></message>
    <message><source>help_epochs</source><translation>データセットを繰り返す回数</translation></message>
    <message><source>help_steps</source><translation>オプティマイザのステップ数で表した学習量</translation></message>
    <message><source>help_precision</source><translation>mixed は fp32 のマスター重みとモーメントを保持します</translation></message>
    <message><source>help_optimizer</source><translation>パラメータごとの状態量を決めます</translation></message>
    <message><source>help_method</source><translation>全重みを学習するか、アダプタを学習するか</translation></message>
    <message><source>help_lora_rank</source><translation>アダプタのランク</translation></message>
    <message><source>help_lora_targets</source><translation>アダプタを付ける層</translation></message>
    <message><source>help_cluster_node</source><translation>名前、プロファイルのパス、local、または複数の候補</translation></message>
    <message><source>help_cluster_nodes</source><translation>数、または 1-8 のような範囲</translation></message>
    <message><source>help_cluster_gpus</source><translation>ノード数の代わりに GPU 数を指定します</translation></message>
    <message><source>help_cluster_gpu</source><translation>ノードの代わりに、標準的なマシンの GPU を指定します</translation></message>
    <message><source>help_cluster_network_kind</source><translation>ノード間の接続</translation></message>
    <message><source>help_cluster_network_gbps_per_node</source><translation>片方向の回線速度</translation></message>
    <message><source>help_cluster_host_memory_gib</source><translation>ノードのメモリ量を上書きします</translation></message>
    <message><source>help_cluster_usd_per_node_hour</source><translation>独自の価格</translation></message>
    <message><source>help_cluster_spot</source><translation>スポット価格を使い、中断を見込みます</translation></message>
    <message><source>help_cluster_providers</source><translation>これらだけを探索します (例: aws, gcp)</translation></message>
    <message><source>help_cluster_gpu_types</source><translation>これらを積んだノードだけを探索します (例: a100, h100)</translation></message>
    <message><source>help_cluster_max_nodes</source><translation>探索するノード数の上限</translation></message>
    <message><source>help_strategy</source><translation>データ並列グループでの状態の持ち方</translation></message>
    <message><source>help_shard_group</source><translation>hsdp で 1 つのコピーを分担するランク数</translation></message>
    <message><source>help_tp</source><translation>テンソル並列度</translation></message>
    <message><source>help_pp</source><translation>パイプラインのステージ数</translation></message>
    <message><source>help_cp</source><translation>コンテキスト並列度</translation></message>
    <message><source>help_ep</source><translation>エキスパート並列度</translation></message>
    <message><source>help_expert_tp</source><translation>エキスパート内のテンソル並列度</translation></message>
    <message><source>help_sequence_parallel</source><translation>正規化層の活性値を tp で分割します</translation></message>
    <message><source>help_cp_kind</source><translation>コンテキストの交換方式</translation></message>
    <message><source>help_schedule</source><translation>パイプラインのスケジュール</translation></message>
    <message><source>help_virtual_stages</source><translation>ステージあたりのチャンク数</translation></message>
    <message><source>help_micro_batch</source><translation>1 ランク 1 パスあたりの系列数</translation></message>
    <message><source>help_recompute</source><translation>逆伝播で再計算する範囲</translation></message>
    <message><source>help_offload</source><translation>ホストメモリに置くもの</translation></message>
    <message><source>help_tables</source><translation>埋め込みテーブルの分割方法</translation></message>
    <message><source>help_minimize</source><translation>クラスタ選択の基準</translation></message>
    <message><source>help_deadline</source><translation>許容する学習時間 (例: 36h)</translation></message>
    <message><source>help_budget_usd</source><translation>許容する費用</translation></message>
    <message><source>help_trials</source><translation>ハイパーパラメータ探索などでの実行回数</translation></message>
    <message><source>label_model</source><translation>モデル</translation></message>
    <message><source>label_model_layers</source><translation>層数</translation></message>
    <message><source>label_model_hidden</source><translation>隠れ次元</translation></message>
    <message><source>label_model_heads</source><translation>ヘッド数</translation></message>
    <message><source>label_model_kv_heads</source><translation>KV ヘッド数</translation></message>
    <message><source>label_model_ffn</source><translation>FFN 次元</translation></message>
    <message><source>label_model_vocab</source><translation>語彙数</translation></message>
    <message><source>label_model_mlp</source><translation>MLP</translation></message>
    <message><source>label_model_tied_embeddings</source><translation>埋め込み共有</translation></message>
    <message><source>label_model_experts</source><translation>エキスパート数</translation></message>
    <message><source>label_model_experts_per_token</source><translation>有効エキスパート</translation></message>
    <message><source>label_framework</source><translation>フレームワーク</translation></message>
    <message><source>label_seq_len</source><translation>系列長</translation></message>
    <message><source>label_images</source><translation>画像数/サンプル</translation></message>
    <message><source>label_image_size</source><translation>画像サイズ</translation></message>
    <message><source>label_global_batch</source><translation>グローバルバッチ</translation></message>
    <message><source>label_tokens</source><translation>トークン数</translation></message>
    <message><source>label_samples</source><translation>サンプル数</translation></message>
    <message><source>label_epochs</source><translation>エポック数</translation></message>
    <message><source>label_steps</source><translation>ステップ数</translation></message>
    <message><source>label_precision</source><translation>精度</translation></message>
    <message><source>label_optimizer</source><translation>オプティマイザ</translation></message>
    <message><source>label_method</source><translation>手法</translation></message>
    <message><source>label_lora_rank</source><translation>LoRA ランク</translation></message>
    <message><source>label_lora_targets</source><translation>LoRA 対象層</translation></message>
    <message><source>label_cluster_node</source><translation>ノード</translation></message>
    <message><source>label_cluster_nodes</source><translation>ノード数</translation></message>
    <message><source>label_cluster_gpus</source><translation>GPU 数</translation></message>
    <message><source>label_cluster_gpu</source><translation>GPU で指定</translation></message>
    <message><source>label_cluster_network_kind</source><translation>ネットワーク</translation></message>
    <message><source>label_cluster_network_gbps_per_node</source><translation>Gb/s/ノード</translation></message>
    <message><source>label_cluster_host_memory_gib</source><translation>ホストメモリ GiB</translation></message>
    <message><source>label_cluster_usd_per_node_hour</source><translation>$/ノード時間</translation></message>
    <message><source>label_cluster_spot</source><translation>スポット</translation></message>
    <message><source>label_cluster_providers</source><translation>プロバイダ</translation></message>
    <message><source>label_cluster_gpu_types</source><translation>探索する GPU</translation></message>
    <message><source>label_cluster_max_nodes</source><translation>最大ノード数</translation></message>
    <message><source>label_strategy</source><translation>戦略</translation></message>
    <message><source>label_shard_group</source><translation>シャードグループ</translation></message>
    <message><source>label_tp</source><translation>テンソル (tp)</translation></message>
    <message><source>label_pp</source><translation>パイプライン (pp)</translation></message>
    <message><source>label_cp</source><translation>コンテキスト (cp)</translation></message>
    <message><source>label_ep</source><translation>エキスパート (ep)</translation></message>
    <message><source>label_expert_tp</source><translation>エキスパート tp</translation></message>
    <message><source>label_sequence_parallel</source><translation>系列並列</translation></message>
    <message><source>label_cp_kind</source><translation>cp の方式</translation></message>
    <message><source>label_schedule</source><translation>スケジュール</translation></message>
    <message><source>label_virtual_stages</source><translation>仮想ステージ</translation></message>
    <message><source>label_micro_batch</source><translation>マイクロバッチ</translation></message>
    <message><source>label_recompute</source><translation>再計算</translation></message>
    <message><source>label_offload</source><translation>オフロード</translation></message>
    <message><source>label_tables</source><translation>埋め込みテーブル</translation></message>
    <message><source>label_minimize</source><translation>最小化</translation></message>
    <message><source>label_deadline</source><translation>期限</translation></message>
    <message><source>label_budget_usd</source><translation>予算 ($)</translation></message>
    <message><source>label_trials</source><translation>試行数</translation></message>
    <message><source>label_attention</source><translation>アテンション</translation></message>
    <message><source>label_fused_kernels</source><translation>融合カーネル</translation></message>
    <message><source>label_fused_loss</source><translation>融合損失</translation></message>
    <message><source>label_overlap</source><translation>通信の重ね合わせ</translation></message>
    <!-- base/messages/layout.yaml -->
    <message><source>does_not_divide</source><translation>では %1 %2を割り切れません</translation></message>
    <message><source>whole_gpus</source><translation>基の GPU</translation></message>
    <message><source>whole_tp_groups</source><translation>個の tp グループ</translation></message>
    <message><source>whole_ranks_left</source><translation>個の (tp と pp を除いた) ランク</translation></message>
    <message><source>whole_tokens</source><translation>トークンの系列</translation></message>
    <message><source>whole_heads</source><translation>個のアテンションヘッド</translation></message>
    <message><source>whole_ulysses_heads</source><translation>個の (Ulysses が分配する) ヘッド</translation></message>
    <message><source>whole_recurrent_heads</source><translation>個の再帰層のヘッド</translation></message>
    <message><source>whole_experts</source><translation>個のエキスパート</translation></message>
    <message><source>whole_stage_gpus</source><translation>基の (1 ステージの) GPU</translation></message>
    <message><source>whole_stage_gpus_left</source><translation>基の (1 ステージから ep を除いた) GPU</translation></message>
    <message><source>hsdp_only</source><translation>は hsdp でのみ使えます</translation></message>
    <message><source>set_hsdp</source><translation>layout.strategy を hsdp にするか、削除してください。</translation></message>
    <message><source>batch_not_multiple</source><translation>は dp %1 x micro_batch %2 の倍数ではありません</translation></message>
    <message><source>use_batch_or_micro_batch</source><translation>%1、または micro_batch を %2 にしてください。</translation></message>
    <message><source>longer_than_positions</source><translation>はモデルの位置テーブルより長い値です</translation></message>
    <message><source>use_this_or_less</source><translation>%1 以下にしてください。</translation></message>
    <message><source>splits_no_transformer</source><translation>は Transformer を分割する設定ですが、このモデルは Transformer ではありません</translation></message>
    <message><source>splits_encoder_decoder</source><translation>ではエンコーダーとデコーダーを分割できません</translation></message>
    <message><source>adapts_no_transformer</source><translation>は Transformer にアダプタを付ける設定ですが、このモデルは Transformer ではありません</translation></message>
    <message><source>shards_no_tables</source><translation>は推薦モデルのテーブルを分割する設定ですが、このモデルにはテーブルがありません</translation></message>
    <message><source>images_overflow_sequence</source><translation>枚の画像は %1 トークンになり、系列長 %2 を超えます</translation></message>
    <message><source>raise_seq_len_for_images</source><translation>seq_len を増やすか、画像を減らすか小さくしてください。</translation></message>
    <message><source>splits_no_experts</source><translation>はエキスパートを分割する設定ですが、このモデルにはエキスパートがありません</translation></message>
    <message><source>needs_interleaving</source><translation>にはインターリーブしたパイプラインが必要です</translation></message>
    <message><source>use_interleaving</source><translation>1 にするか、pp を 2 以上にして schedule を interleaved にしてください。</translation></message>
    <message><source>too_many_chunks</source><translation>では、%1 層と埋め込み・出力層で埋められる数よりチャンクが多くなります</translation></message>
    <message><source>needs_gathered_weights</source><translation>には、重みをブロックごとに集約する戦略が必要です</translation></message>
    <message><source>use_gathering_strategy</source><translation>strategy を zero3、fsdp、hsdp のいずれかにするか、offload を optimizer にしてください。</translation></message>
    <message><source>names_no_adapted_layer</source><translation>このモデルでアダプタを付けられる層が含まれていません</translation></message>
    <message><source>add_attention_targets</source><translation>q、k、v、o のいずれかを加えるか、all-linear にしてください。</translation></message>
    <message><source>needs_whole_state</source><translation>圧縮、ローカルステップ、パラメータサーバーでは、各 GPU が状態全体を保持する必要があります</translation></message>
    <message><source>use_plain_ddp</source><translation>オフロードなしの ddp にしてください。</translation></message>
    <message><source>needs_plain_pipeline</source><translation>重みを分割しない 1F1B パイプラインが必要です</translation></message>
    <message><source>set_pipeline_with_ddp</source><translation>strategy を ddp に、layout.pp を 2 以上にしてください。</translation></message>
    <message><source>too_many_parameters_to_count</source><translation>パラメータ数が 10^15 を超えています</translation></message>
    <message><source>check_model_sizes</source><translation>各サイズを確認してください。</translation></message>
    <message><source>no_layout_keeps_choices</source><translation>指定を満たすレイアウトがありません</translation></message>
    <message><source>layout_cannot_be_run</source><translation>実行できません: %1</translation></message>
    <message><source>leave_more_of_layout_open</source><translation>変更するか、指定を減らしてください。</translation></message>
    <message><source>lacks_choice</source><translation>%1 は %2 に対応していません</translation></message>
    <message><source>lacks_parallelism</source><translation>%1 は %3 での%2並列に対応していません</translation></message>
    <message><source>parallelism_tensor</source><translation>テンソル</translation></message>
    <message><source>parallelism_pipeline</source><translation>パイプライン</translation></message>
    <message><source>parallelism_ring</source><translation>リング型コンテキスト</translation></message>
    <message><source>parallelism_ulysses</source><translation>Ulysses 型コンテキスト</translation></message>
    <message><source>parallelism_expert</source><translation>エキスパート</translation></message>
    <message><source>parallelism_expert_tensor</source><translation>エキスパート内テンソル</translation></message>
    <message><source>lacks_offload</source><translation>%1 は %3 でのオフロード '%2' に対応していません</translation></message>
    <message><source>lacks_recomputation</source><translation>%1 は再計算 %2 に対応していません</translation></message>
    <message><source>lacks_schedule</source><translation>%1 はスケジュール %2 に対応していません</translation></message>
    <message><source>trains_transformers_only</source><translation>%1 は Transformer しか学習できません</translation></message>
    <message><source>tables_need_ddp</source><translation>%1 では、テーブルを分割する場合の密な層は ddp に限られます</translation></message>
    <message><source>lacks_recurrent_context</source><translation>%1 は再帰層のコンテキスト並列に対応していません</translation></message>
    <message><source>lacks_image_context</source><translation>%1 は画像のコンテキスト並列に対応していません</translation></message>
    <message><source>lacks_masked_ring</source><translation>%1 のコンテキストリングは通常の因果アテンション専用です</translation></message>
    <message><source>tp_must_divide_kv_heads</source><translation>%1 では KV ヘッド数が tp で割り切れる必要があります</translation></message>
    <message><source>tp_must_divide_mlp</source><translation>%1 では MLP の幅が tp で割り切れる必要があります</translation></message>
    <message><source>expert_tp_must_divide_width</source><translation>%1 ではエキスパートの幅が expert_tp で割り切れる必要があります</translation></message>
    <message><source>experts_need_sequence_parallel</source><translation>%1 でエキスパートと tp を併用するには系列並列が必要です</translation></message>
    <message><source>tp_must_divide_sequence</source><translation>%1 の系列並列では系列長が tp で割り切れる必要があります</translation></message>
    <message><source>ring_must_divide_sequence</source><translation>%1 では系列長が 2 x cp で割り切れる必要があります</translation></message>
    <message><source>ring_needs_flash</source><translation>%1 のコンテキストリングには Flash Attention が必要です</translation></message>
    <message><source>stages_must_divide_layers</source><translation>%1 では層数がステージ数で割り切れる必要があります</translation></message>
    <message><source>pp_must_divide_micro_batches</source><translation>%1 のインターリーブしたパイプラインでは、マイクロバッチ数が pp で割り切れる必要があります</translation></message>
    <!-- base/messages/model.yaml -->
    <message><source>model_not_image_size</source><translation>は画像のサイズではありません</translation></message>
    <message><source>model_write_image_size</source><translation>224 のように、または 800x1344 のように高さを先にして入力してください。</translation></message>
    <message><source>model_heads_do_not_divide</source><translation>では隠れ次元 %1 を割り切れません</translation></message>
    <message><source>model_use_or_head_dim</source><translation>%1 にするか、head_dim を指定してください。</translation></message>
    <message><source>model_kv_heads_do_not_divide</source><translation>では %1 個のヘッドを割り切れません</translation></message>
    <message><source>model_not_file_or_hub_id</source><translation>はファイルでも Hub ID でもありません</translation></message>
    <message><source>model_check_path</source><translation>パス %1 を確認してください。</translation></message>
    <message><source>model_not_preset_or_file</source><translation>はプリセットでもファイルでもありません</translation></message>
    <message><source>model_has_no_config</source><translation>には、読み替える config.json がありません</translation></message>
    <message><source>model_give_shape</source><translation>代わりにジョブで形状を指定してください。</translation></message>
    <message><source>model_preset_stands_in</source><translation>%1 %2。代わりにプリセット %3 を使います。</translation></message>
    <message><source>model_unknown_type</source><translation>は meshplan が読めるモデルタイプではありません</translation></message>
    <message><source>model_unknown_tower</source><translation>は meshplan が読めるタワーではありません</translation></message>
    <message><source>model_trace_it</source><translation>meshplan dry-run -o FILE -- SCRIPT ARGS... でトレースし、FILE をモデルに指定してください。</translation></message>
    <message><source>model_tie_unstated</source><translation>ヘッドが埋め込みと重みを共有するかどうかが設定にないため、共有として数えています。独立したヘッドを持つチェックポイントではパラメータが %1 個増えます。</translation></message>
    <message><source>model_audio_encoder</source><translation>各サンプルはエンコーダーが %1 位置にパディングする音声で、seq_len は書き起こしの長さです。</translation></message>
    <message><source>note_sparse_masked</source><translation>スパースアテンションは transformers の実行どおりに見積もっています。全スコアを計算してからマスクするため節約にはならず、インデクサーのメモリは seq_len の 2 乗で増えます。</translation></message>
    <message><source>note_sparse_kernels</source><translation>スパースアテンションは、選ばれたキーだけを読むカーネルで見積もっています。インデクサーは学習しません。</translation></message>
    <message><source>note_masked_window</source><translation>transformers にはこのモデル用の flash カーネルがないため、SDPA がスライディングウィンドウをマスクとして適用し、全スコアを計算します。</translation></message>
    <message><source>note_window_wants_flash</source><translation>SDPA はスライディングウィンドウをマスクとして適用し、全スコアを計算します。flash-attn はそれを省きます。使う場合は training.attention を設定してください。</translation></message>
    <message><source>unmeasured_sparse_attention</source><translation>スパースアテンション</translation></message>
    <message><source>unmeasured_audio_tower</source><translation>音声タワー</translation></message>
    <message><source>note_idle_audio_tower</source><translation>サンプルは音声を含まず、音声タワーは保持されるだけとしています。training.audio_seconds を設定してください。</translation></message>
    <message><source>note_fp32_experts</source><translation>transformers はエキスパートを重みの dtype で計算します。ここでは fp32 のため低速です。モデルを bf16 で読み込むか、FSDP でシャーディングしてください。</translation></message>
    <message><source>note_stages_share_more</source><translation>このモデルの層は前の層の結果も読みますが、パイプラインの通信量には含めていません。</translation></message>
    <message><source>help_audio_seconds</source><translation>1 シーケンスあたりの音声の秒数</translation></message>
    <message><source>label_audio_seconds</source><translation>サンプルあたりの音声（秒）</translation></message>
    <message><source>job_needs_audio_tower</source><translation>は音声タワーのないモデルでは意味がありません</translation></message>
    <message><source>audio_overflows_sequence</source><translation>秒は %1 トークンを使い、シーケンスの残り %2 を超えます</translation></message>
    <message><source>raise_seq_len_for_audio</source><translation>seq_len を増やすか、音声を短くしてください。</translation></message>
    <message><source>worker_lacks_sparse_attention</source><translation>スパースまたは圧縮アテンション</translation></message>
    <message><source>worker_lacks_value_norm</source><translation>アテンションの値の正規化</translation></message>
    <message><source>worker_lacks_gated_conv</source><translation>ゲート付き畳み込み</translation></message>
    <message><source>worker_lacks_streams</source><translation>複数の残差ストリーム</translation></message>
    <message><source>worker_lacks_layer_embeddings</source><translation>層ごとの埋め込み</translation></message>
    <message><source>worker_lacks_encoder</source><translation>音声や画像のエンコーダー</translation></message>
    <message><source>model_trace_or_assume</source><translation>meshplan dry-run -o FILE -- SCRIPT ARGS... でトレースし、FILE をモデルに指定してください。読めるモデルと同じ構造なら --assume llama のように指定することもできます。</translation></message>
    <message><source>model_assumed_lacks_experts</source><translation>はエキスパートの指定ですが、仮定したファミリーにはエキスパートがありません</translation></message>
    <message><source>model_assume_experts</source><translation>mixtral、qwen3_moe、deepseek_v3 など、エキスパートのあるものを仮定してください。</translation></message>
    <message><source>model_key_unsupported</source><translation>には対応していません</translation></message>
    <message><source>model_describe_nearest</source><translation>最も近いモデルの形状をジョブで指定してください。</translation></message>
    <message><source>model_not_one_entry_a_layer</source><translation>層ごとに 1 項目になっていません</translation></message>
    <message><source>model_match_layer_count</source><translation>num_hidden_layers に合わせてください。</translation></message>
    <message><source>model_unknown_layer</source><translation>に不明な層があります</translation></message>
    <message><source>model_use_layer_letters</source><translation>M、*、E、- を使ってください。</translation></message>
    <message><source>model_bad_layer_count</source><translation>層数が %1 〜 %2 の範囲にありません</translation></message>
    <message><source>model_check_config</source><translation>モデルの設定を確認してください。</translation></message>
    <message><source>model_pooling_head</source><translation>プーリングヘッドには対応していません</translation></message>
    <message><source>model_turn_off_pooling_head</source><translation>vision_use_head を false にしてください。</translation></message>
    <message><source>model_read_as</source><translation>指定どおり、設定を %1 として読みました。%2 との違いは含めていません。パラメータ数をチェックポイントと比べてください。</translation></message>
    <message><source>model_without_type</source><translation>このモデル</translation></message>
    <message><source>model_only_language_model</source><translation>%1 以下の言語モデルだけを数えています。%2 の他のタワーは不明で、それらにもメモリが必要です。</translation></message>
    <message><source>model_form_untested</source><translation>%1この形式は実際のファイルでは試していません。</translation></message>
    <message><source>model_other_head</source><translation>設定の指定は %1 ですが、%2 型のヘッドとして計画しています。</translation></message>
    <message><source>model_checkpoint_quantised</source><translation>チェックポイントは量子化されていますが、予測では重みを学習時の精度で保持します。</translation></message>
    <message><source>model_mtp_left_out</source><translation>transformers と同様、マルチトークン予測の層は含めていません。</translation></message>
    <message><source>model_encoder_decoder_lengths</source><translation>エンコーダーの入力とデコーダーの出力は、それぞれ seq_len トークンとみなしています。</translation></message>
    <message><source>shape_needs_experts</source><translation>はエキスパートがなければ意味がありません</translation></message>
    <message><source>shape_add_experts</source><translation>エキスパート数を追加するか、削除してください。</translation></message>
    <message><source>shape_needs_classifier</source><translation>は分類器でなければ意味がありません</translation></message>
    <message><source>shape_set_classifier</source><translation>head を classifier にするか、削除してください。</translation></message>
    <message><source>shape_entry_count</source><translation>項目が %1 個あります</translation></message>
    <message><source>shape_give_count</source><translation>%1 個にしてください。</translation></message>
    <message><source>shape_give_range</source><translation>%1 〜 %2 個にしてください。</translation></message>
    <message><source>shape_not_one_entry_a_table</source><translation>%1 個のテーブルに 1 項目ずつになっていません</translation></message>
    <message><source>shape_give_rows</source><translation>全体で 1 つ、またはテーブルごとに 1 つ指定してください。</translation></message>
    <message><source>shape_not_table_width</source><translation>末尾がテーブルの幅と一致しません</translation></message>
    <message><source>shape_end_with</source><translation>末尾を %1 にしてください。</translation></message>
    <message><source>hub_gated</source><translation>はアクセスが制限されています</translation></message>
    <message><source>hub_ask_with_token</source><translation>トークンのアカウントで、%1/%2 からアクセスを申請してください。</translation></message>
    <message><source>hub_ask_and_set_token</source><translation>%1/%2 からアクセスを申請し、HF_TOKEN を設定してください。</translation></message>
    <message><source>hub_no_revision</source><translation>にリビジョン %1 はありません</translation></message>
    <message><source>hub_check_revision</source><translation>確認するか、省略してください。</translation></message>
    <message><source>hub_no_config</source><translation>には config.json がありません</translation></message>
    <message><source>hub_name_base_model</source><translation>アダプタや変換済みのコピーであれば、ベースモデルを指定してください。</translation></message>
    <message><source>hub_no_model</source><translation>はファイルでも %1 のモデルでもありません</translation></message>
    <message><source>hub_private_needs_other_token</source><translation>綴りを確認してください。非公開のモデルには、読み取り権限のあるトークンが必要です。</translation></message>
    <message><source>hub_private_needs_token</source><translation>綴りを確認してください。非公開のモデルには HF_TOKEN が必要です。</translation></message>
    <message><source>hub_bad_token</source><translation>は拒否されました: %1 がトークンを受け付けません</translation></message>
    <message><source>hub_renew_token</source><translation>トークンを更新してください。</translation></message>
    <message><source>hub_refused</source><translation>は %1 に拒否されました</translation></message>
    <message><source>hub_check_access</source><translation>アクセスが許可されていることを確認し、HF_TOKEN を設定してください。</translation></message>
    <message><source>hub_bad_status</source><translation>を取得できませんでした: %1 がステータス %2 を返しました</translation></message>
    <message><source>hub_try_later</source><translation>しばらくしてから試してください。</translation></message>
    <message><source>hub_offline</source><translation>は Hugging Face のキャッシュになく、%1 が設定されています</translation></message>
    <message><source>hub_unset_offline</source><translation>設定を外すか、config.json のコピーを指定してください。</translation></message>
    <message><source>hub_unreachable</source><translation>を %1 から取得できませんでした: %2</translation></message>
    <message><source>hub_answer_not_config</source><translation>応答が config.json ではありません</translation></message>
    <message><source>hub_check_network</source><translation>ネットワークと HF_ENDPOINT を確認するか、config.json のコピーを指定してください。</translation></message>
    <!-- base/messages/plan.yaml -->
    <message><source>plan_does_not_fit</source><translation>収まりません: %1</translation></message>
    <message><source>plan_does_not_fit_with_offload</source><translation>収まりません: オフロードしても、%1</translation></message>
    <message><source>verdict_slower</source><translation>%1 遅い</translation></message>
    <message><source>verdict_as_fast</source><translation>同等の速さ</translation></message>
    <message><source>verdict_faster</source><translation>%1 速い</translation></message>
    <message><source>verdict_but_less_simple</source><translation>%1が、より複雑</translation></message>
    <message><source>verdict_only_family</source><translation>収まる唯一の方式</translation></message>
    <message><source>verdict_fastest_under</source><translation>%1 で収まる中で最速</translation></message>
    <message><source>verdict_simplest_within</source><translation>最速から %1 以内で最も単純</translation></message>
    <message><source>plan_nothing_fits</source><translation>%3 ではどれも収まりません。最も近い %1 でも搭載メモリの %2 が必要です。</translation></message>
    <message><source>plan_only_tight</source><translation>余裕をもって収まりません (収まる確率は最大 %1)</translation></message>
    <message><source>plan_nothing_safe</source><translation>%1 では余裕をもって収まる構成がありません。</translation></message>
    <message><source>remedy_micro_batch</source><translation>マイクロバッチ %1</translation></message>
    <message><source>remedy_recompute</source><translation>再計算 (%1)</translation></message>
    <message><source>remedy_offload_optimizer</source><translation>オプティマイザのオフロード</translation></message>
    <message><source>remedy_under_strategy</source><translation>%2 で%1</translation></message>
    <message><source>remedy_offload_all</source><translation>オプティマイザと重みのオフロード</translation></message>
    <message><source>switch_fused_loss</source><translation>融合損失</translation></message>
    <message><source>switch_fused_kernels</source><translation>融合カーネル</translation></message>
    <message><source>switch_model_kernels</source><translation>再帰層のカーネル</translation></message>
    <message><source>switch_flash_attention</source><translation>flash-attn</translation></message>
    <message><source>switch_fused_optimizer</source><translation>融合オプティマイザ</translation></message>
    <message><source>switch_expandable_segments</source><translation>拡張可能セグメント</translation></message>
    <message><source>switch_sync_each_batch</source><translation>マイクロバッチごとの勾配集約</translation></message>
    <message><source>switch_keep_gathered</source><translation>順伝播後に再シャードしない</translation></message>
    <message><source>switch_offload_activations</source><translation>活性値のオフロード</translation></message>
    <message><source>worth_time</source><translation>%1 高速</translation></message>
    <message><source>worth_memory</source><translation>%1 削減</translation></message>
    <message><source>needs_packages</source><translation>要インストール: %1</translation></message>
    <message><source>by_compiling</source><translation>torch.compile による</translation></message>
    <message><source>worth_fit</source><translation>なしでは余裕をもって収まらない</translation></message>
    <message><source>worth_nothing</source><translation>わずかな改善</translation></message>
    <message><source>relies_on</source><translation>前提: %1。</translation></message>
    <message><source>plans_turn_on</source><translation>これらの計画は %1 を有効にします。</translation></message>
    <message><source>option_pure_bf16</source><translation>純粋な bf16</translation></message>
    <message><source>option_mixed_bf16</source><translation>bf16 混合精度</translation></message>
    <message><source>option_packing</source><translation>パッキング</translation></message>
    <message><source>option_batch</source><translation>バッチ %1</translation></message>
    <message><source>offer_speedup</source><translation>%1 倍の速さ</translation></message>
    <message><source>riskier_plan</source><translation>速いがリスクのある構成: %1。%2</translation></message>
    <message><source>only_tight_plan</source><translation>余裕のない構成: %1。%2</translation></message>
    <message><source>overflow_logits</source><translation>ロジットに GPU あたり %1 かかり、合計 %2 で %3 超過します</translation></message>
    <message><source>absent_not_in_framework</source><translation>tp か pp が必要ですが、%1 にはありません</translation></message>
    <message><source>trait_recomputed_layers</source><translation>ステージあたり %1 層を再計算</translation></message>
    <message><source>note_batch_may_be_tokens</source><translation>%1 系列のバッチは 1 ステップ %2 トークンです。トークン数のつもりなら「%1 tokens」と書いてください。</translation></message>
    <message><source>figure_tokens_a_second</source><translation>毎秒 %1 トークン</translation></message>
    <message><source>figure_million_tokens</source><translation>100 万トークンあたり %1</translation></message>
    <message><source>scaling_above_ideal</source><translation>%1 ノードでは、GPU あたりの保持・更新する状態が減るため効率が 100% を超えます%2。</translation></message>
    <message><source>scaling_spares</source><translation>。最小ノード数で必要な %1 が不要になります</translation></message>
    <message><source>scaling_cause_recomputation</source><translation>再計算</translation></message>
    <message><source>scaling_cause_split</source><translation>モデル分割</translation></message>
    <message><source>scaling_cause_micro_batch</source><translation>小さいマイクロバッチ</translation></message>
    <message><source>scaling_cause_traffic</source><translation>追加の通信</translation></message>
    <message><source>plan_no_layout</source><translation>%1 には、指定を満たすレイアウトがありません。</translation></message>
    <message><source>plan_batch_rules_out_ddp</source><translation>このバッチでは単純なデータ並列は使えません。%1</translation></message>
    <message><source>remedy_lora</source><translation>LoRA を使う</translation></message>
    <message><source>remedy_qlora</source><translation>QLoRA を使う</translation></message>
    <message><source>remedy_offload</source><translation>オフロードする</translation></message>
    <message><source>remedy_open_key</source><translation>%1 を自動にする</translation></message>
    <message><source>remedy_open_layout</source><translation>レイアウトを自動にする</translation></message>
    <message><source>remedy_host_memory</source><translation>ノードあたり %1 GiB のホストメモリでオフロードする</translation></message>
    <message><source>remedy_gpus</source><translation>GPU を %1 基にする</translation></message>
    <message><source>remedy_nodes</source><translation>%1 ノード</translation></message>
    <message><source>remedy_seq_len</source><translation>系列長を %1 トークンにする</translation></message>
    <message><source>remedy_flash_attention</source><translation>Flash Attention を使う</translation></message>
    <message><source>remedy_freeze_vision</source><translation>ビジョンタワーを凍結する</translation></message>
    <message><source>remedy_adamw_8bit</source><translation>8 ビットの AdamW を使う</translation></message>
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
    <message><source>figure_fits</source><translation>収まる確率 %1</translation></message>
    <message><source>fits_surely</source><translation>収まります (%1)。</translation></message>
    <message><source>fits_only_just</source><translation>収まります (%1) が、余裕はわずかです。</translation></message>
    <message><source>fits_unlikely</source><translation>収まりません (収まる確率 %1): %2。</translation></message>
    <message><source>fits_not</source><translation>収まりません: %1。</translation></message>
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
    <message><source>title_tensors</source><translation>ステップ中のメモリ</translation></message>
    <message><source>title_tensors_on_stage</source><translation>ステップ中のメモリ (ステージ %1)</translation></message>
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
    <message><source>task_needs_language_model</source><translation>には言語モデルが必要ですが、このモデルは該当しません</translation></message>
    <message><source>task_has_no_use_for</source><translation>はタスク %1 では意味を持ちません</translation></message>
    <message><source>task_needs_teacher</source><translation>には教師モデルが必要です</translation></message>
    <message><source>task_add_teacher</source><translation>training.teacher に因果言語モデルを指定してください。</translation></message>
    <message><source>teacher_is_no_language_model</source><translation>は次のトークンを予測しません</translation></message>
    <message><source>completions_are_not_known</source><translation>には学習前に応答が必要ですが、grpo は学習中に応答を生成します</translation></message>
    <message><source>qlora_needs_quantised_base</source><translation>は量子化されていませんが、qlora の凍結重みは量子化されます</translation></message>
    <message><source>use_lora_or_quantise</source><translation>nf4 か int8、または手法 lora を使ってください。</translation></message>
    <message><source>rollout_too_long</source><translation>のプロンプト %1 トークンと応答 %2 トークンの合計が seq_len %3 を超えています</translation></message>
    <message><source>rollout_raise_seq_len</source><translation>seq_len を %1 に増やすか、短くしてください。</translation></message>
    <message><source>rollout_mean_above_cap</source><translation>が completion_len を超えています</translation></message>
    <message><source>whole_completions</source><translation>グローバルバッチの応答</translation></message>
    <message><source>whole_engine_gpus</source><translation>生成用の GPU</translation></message>
    <message><source>rollout_leaves_no_trainer</source><translation>では %1 基の GPU のうち学習用が残りません</translation></message>
    <message><source>rollout_use_fewer_gpus</source><translation>減らすか、エンジン colocate を使ってください。</translation></message>
    <message><source>rollout_key_needs_engine</source><translation>はエンジン %1 では意味を持ちません</translation></message>
    <message><source>rollout_share_too_small</source><translation>ではエンジンに %1 しか割り当てられませんが、重みと 1 系列に %2 が必要です</translation></message>
    <message><source>rollout_raise_share</source><translation>%1 以上にするか、rollout.tp を増やしてください。</translation></message>
    <message><source>batch_tokens_need_sequences</source><translation>はトークン数ですが、このモデルにトークンはありません</translation></message>
    <message><source>batch_give_samples</source><translation>1 ステップのサンプル数を指定してください。</translation></message>
    <message><source>target_cannot_set</source><translation>%1 用のファイルでは %2 を反映できません</translation></message>
    <message><source>note_rollout</source><translation>%1が %2 件の応答を %3 で生成します。モデルの各コピーは同時に %4 件をデコードします。</translation></message>
    <message><source>engine_colocated</source><translation>各 GPU の %1 を使う tp %2 のエンジン</translation></message>
    <message><source>engine_server</source><translation>%1 基の GPU を使う tp %2 のサーバー</translation></message>
    <message><source>engine_transformers</source><translation>transformers </translation></message>
    <message><source>note_rollout_few_measurements</source><translation>生成を含むステップの時間は少数の実測に基づいており、2 倍ほどずれることがあります。報酬関数とツールは含みません。</translation></message>
    <message><source>note_rollout_full_length</source><translation>すべての応答が上限に達するとみなしています。多くがそれより短い場合は rollout.mean_completion_len を指定してください。</translation></message>
    <message><source>note_reference_precomputed</source><translation>学習前に参照モデルがデータを 1 周する時間は含みません。</translation></message>
    <message><source>note_vocabularies_differ</source><translation>教師の語彙数は %1、生徒は %2 です。ロジットに対する損失には同じ語彙が必要です。</translation></message>
    <message><source>note_offloads_checkpoints_only</source><translation>オフロードとして数えるのはチェックポイントだけです。このレイアウトにはないため、アクティベーションはすべて GPU 上で数えています。</translation></message>
    <message><source>note_paged_optimizer</source><translation>ページ化オプティマイザは GPU 上に常駐するものとして数えています。GPU が不足するとホストへページアウトされ、ステップが遅くなります。</translation></message>
    <message><source>note_experts_merged</source><translation>PEFT 0.19 以降と同様、ルーティングされるエキスパートにもアダプタを付けます。除外するには lora.experts を false にしてください。</translation></message>
    <message><source>note_experts_not_quantised</source><translation>bitsandbytes は 1 つの 3 次元テンソルに格納されたエキスパートを量子化しないため、エキスパートは 16 ビットのままです。量子化するスタックでは lora.quantize_experts を設定してください。</translation></message>
    <message><source>note_whole_gradients</source><translation>Trainer の既定どおり、FSDP はマイクロバッチ間で勾配全体を保持します。stack.sync_each_batch で解放できます。</translation></message>
    <message><source>remedy_precompute_reference</source><translation>参照モデルを事前計算</translation></message>
    <message><source>remedy_engine_sleeps</source><translation>エンジンをスリープさせる</translation></message>
    <message><source>part_inference</source><translation>推論パス</translation></message>
    <message><source>part_generation</source><translation>生成</translation></message>
    <message><source>part_weight_sync</source><translation>重みの同期</translation></message>
    <message><source>part_rollout</source><translation>生成エンジン</translation></message>
    <message><source>bottleneck_generation</source><translation>生成</translation></message>
    <message><source>overflow_rollout</source><translation>必要な %2 のうち生成エンジンが %1 を占め、%3 超過しています</translation></message>
    <message><source>work_pairs</source><translation>1 ステップあたり %1 ペア (各最大 %2 トークン)</translation></message>
    <message><source>work_task</source><translation>%1、%2</translation></message>
    <message><source>help_task</source><translation>学習する内容。dpo と reward はペア、grpo は応答を数えます</translation></message>
    <message><source>help_reference</source><translation>dpo と grpo が学習前のモデルの対数確率を得る方法</translation></message>
    <message><source>help_teacher</source><translation>distill が学ぶ凍結モデル</translation></message>
    <message><source>help_base_dtype</source><translation>凍結した重みのデータ型</translation></message>
    <message><source>help_rollout_prompt_len</source><translation>プロンプトの最大トークン数</translation></message>
    <message><source>help_rollout_completion_len</source><translation>応答の最大トークン数</translation></message>
    <message><source>help_rollout_mean_completion_len</source><translation>応答の平均トークン数</translation></message>
    <message><source>help_rollout_generations</source><translation>プロンプトあたりの応答数</translation></message>
    <message><source>help_rollout_engine</source><translation>何がどこで生成するか</translation></message>
    <message><source>help_rollout_gpu_memory_utilization</source><translation>エンジンが各 GPU で使うメモリの割合</translation></message>
    <message><source>help_rollout_tp</source><translation>エンジンのテンソル並列度</translation></message>
    <message><source>help_rollout_gpus</source><translation>サーバーが使うクラスタの GPU 数</translation></message>
    <message><source>label_task</source><translation>タスク</translation></message>
    <message><source>label_reference</source><translation>参照モデル</translation></message>
    <message><source>label_teacher</source><translation>教師モデル</translation></message>
    <message><source>label_base_dtype</source><translation>凍結した重み</translation></message>
    <message><source>label_rollout_prompt_len</source><translation>プロンプト長</translation></message>
    <message><source>label_rollout_completion_len</source><translation>応答長</translation></message>
    <message><source>label_rollout_mean_completion_len</source><translation>平均応答長</translation></message>
    <message><source>label_rollout_generations</source><translation>プロンプトごとの応答</translation></message>
    <message><source>label_rollout_engine</source><translation>エンジン</translation></message>
    <message><source>label_rollout_gpu_memory_utilization</source><translation>エンジンのメモリ割合</translation></message>
    <message><source>label_rollout_tp</source><translation>エンジンの tp</translation></message>
    <message><source>label_rollout_gpus</source><translation>サーバーの GPU 数</translation></message>
    <message><source>note_narrow_adapters</source><translation>アダプタは 16 ビットで数えています。PEFT 0.12 以降は fp32 で保持し、逆伝播用の保存量も増えます。stack.adapter_dtype を fp32 にするか、フレームワーク trl を使ってください。</translation></message>
    <message><source>help_lengths</source><translation>サンプルのトークン数。mean=500, std=300、または JSON Lines、CSV、Parquet のファイル。ロールアウトではプロンプトの長さ</translation></message>
    <message><source>help_tokenizer</source><translation>データファイルのテキストを数えます。tokenizer.json、そのフォルダ、または Hugging Face キャッシュ内のモデル</translation></message>
    <message><source>help_batching</source><translation>長さの異なるサンプルをマイクロバッチにする方法。packed ではバッチサイズは seq_len の行数です</translation></message>
    <message><source>help_eval_samples</source><translation>評価データの件数</translation></message>
    <message><source>help_eval_every</source><translation>評価の間隔 (ステップ)。既定は 1 エポック</translation></message>
    <message><source>label_lengths</source><translation>データまたは長さ</translation></message>
    <message><source>label_tokenizer</source><translation>トークナイザ</translation></message>
    <message><source>label_batching</source><translation>バッチの作り方</translation></message>
    <message><source>label_eval_samples</source><translation>評価サンプル数</translation></message>
    <message><source>label_eval_every</source><translation>評価の間隔</translation></message>
    <message><source>work_samples_of</source><translation>1 ステップあたり %1 x 約 %2 トークン</translation></message>
    <message><source>data_of_file</source><translation>%1 は %2 行、平均 %3 トークン (標準偏差 %4) です (%5)。</translation></message>
    <message><source>data_as_stated</source><translation>%1 から読み取り</translation></message>
    <message><source>data_as_tokenized</source><translation>%1 をトークン化</translation></message>
    <message><source>data_as_estimated</source><translation>%1 から推定</translation></message>
    <message><source>data_in_sample</source><translation>%2 行について %1</translation></message>
    <message><source>data_tokens</source><translation>実トークン: %1。計算の %2 がパディングで、データの %3 が切り捨てられます。</translation></message>
    <message><source>data_run_tokens</source><translation>%1、毎秒 %2</translation></message>
    <message><source>data_rate_only</source><translation>毎秒 %1</translation></message>
    <message><source>data_batches</source><translation>時間は平均的なマイクロバッチ (%1 トークン)、メモリは学習全体で最悪のもの (%2) に基づきます。</translation></message>
    <message><source>data_unlucky</source><translation>%1、10 回に 1 回は %2</translation></message>
    <message><source>data_wait</source><translation>各ランクはパスの %1 を最長のバッチの待ちに費やします。</translation></message>
    <message><source>data_packing_saves</source><translation>パッキングでステップ時間を %1 削減できます: batching packed、global_batch %2、micro_batch %3。</translation></message>
    <message><source>whole_run_startup</source><translation>起動の %1 を含みます。</translation></message>
    <message><source>whole_run_startup_and_evaluation</source><translation>起動の %1 と評価の %2 を含みます。</translation></message>
    <message><source>note_truncated</source><translation>seq_len %1 では系列の %2、トークンの %3 が切り捨てられます。</translation></message>
    <message><source>note_worst_of_assumed_run</source><translation>学習の長さが指定されていないため、メモリは %1 ステップで最悪のバッチに基づきます。</translation></message>
    <message><source>note_padding_mask</source><translation>パディングがあると SDPA にマスクが渡され、Flash カーネルを使えません。モデルを flash_attention_2 で読み込む場合は training.attention を flash2 にしてください。</translation></message>
    <message><source>note_needs_varlen_kernel</source><translation>アテンションがサンプル内に収まるのは、モデルを flash_attention_2 か 3 で読み込んだ場合だけで、そう仮定しています。SDPA では stack.attention_mask を true にしてください。</translation></message>
    <message><source>note_evaluation_peak</source><translation>同時に %1 サンプルを扱う評価がメモリのピークになります。training.eval_batch を下げてください。</translation></message>
    <message><source>note_longest_unseen</source><translation>データファイルの一部だけを読んだため、最長のサンプルは他から推定しています。</translation></message>
    <message><source>note_pairs_are_padded</source><translation>%1 はペアをパディングするだけなので、このバッチの作り方には別のトレーナーが必要です。</translation></message>
    <message><source>data_no_such_file</source><translation>はファイルではありません</translation></message>
    <message><source>data_give_file_or_mean</source><translation>パス %1 を確認するか、mean=500, std=300 のように指定してください。</translation></message>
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
    <!-- base/messages/run.yaml -->
    <message><source>local_unknown_gpu</source><translation>どのプロファイルにもない GPU があります: %1</translation></message>
    <message><source>local_write_profile</source><translation>その名前を device_names に書いたプロファイルを作り、MESHPLAN_PROFILES を設定してください。</translation></message>
    <message><source>local_mixed_gpus</source><translation>複数の種類の GPU があります</translation></message>
    <message><source>local_choose_one_kind</source><translation>CUDA_VISIBLE_DEVICES で 1 種類だけを選んでください。</translation></message>
    <message><source>local_too_few_gpus</source><translation>GPU は %1 基ですが、ジョブには %2 基必要です</translation></message>
    <message><source>local_use_fewer_gpus</source><translation>数を減らすか、torchrun や srun で複数ノードから起動するか、リハーサルで 1 ランクを確認してください。</translation></message>
    <message><source>local_no_gpu</source><translation>には GPU が必要ですが、nvidia-smi には表示されません</translation></message>
    <message><source>local_use_cpu</source><translation>cpu を使うか、ドライバを確認してください。</translation></message>
    <message><source>local_profiles_not_a_folder</source><translation>はフォルダではありません</translation></message>
    <message><source>local_name_profiles_folder</source><translation>gpus/ か nodes/ を含むフォルダを指定してください。</translation></message>
    <message><source>local_cannot_make_pipe</source><translation>パイプを作成できません: %1</translation></message>
    <message><source>local_cannot_make_folder</source><translation>%1 を作成できません: %2</translation></message>
    <message><source>local_cannot_start</source><translation>%1 を起動できません: %2</translation></message>
    <message><source>ranks_variable_unset</source><translation>設定されていません</translation></message>
    <message><source>ranks_start_with_launcher</source><translation>torchrun か srun でランクを起動してください。</translation></message>
    <message><source>run_note_other_framework</source><translation>ジョブの指定は %1 ですが、予測は実際に動いた %2 のプロファイルによるものです。</translation></message>
    <message><source>run_note_other_kernels</source><translation>ワーカーは常に SDPA の flash カーネルと、独自の融合層・損失を使います。予測も同様です。</translation></message>
    <message><source>run_note_other_hardware</source><translation>ジョブの指定は %1 x %2 ですが、計画・予測・実行はこのマシン向けです。元の計画はリハーサルで確認できます。</translation></message>
    <message><source>run_note_shared_gpus</source><translation>ランクが GPU を共有し、ホスト経由で通信することがあります。時間は参考になりません。</translation></message>
    <message><source>run_rank_too_large</source><translation>このランクには %1 必要な見込みですが、このマシンの %2 には %3 しかありません。コマンドラインの --force なら強行できます。</translation></message>
    <message><source>run_job_too_large</source><translation>このマシン (%1 x %2) には収まらない見込みです: %3。リハーサルなら 1 ランクだけ実行できます。</translation></message>
    <message><source>run_on_cpu_process</source><translation>CPU プロセス</translation></message>
    <message><source>run_data_unreadable</source><translation>は読み込めないか、空のファイルです</translation></message>
    <message><source>run_name_text_file</source><translation>テキストファイルを指定してください。</translation></message>
    <message><source>run_data_has_no_labels</source><translation>にはラベルがなく、このモデルは言語モデルではありません</translation></message>
    <message><source>run_leave_data_out</source><translation>指定を外すと、ランダムなサンプルで学習します。</translation></message>
    <message><source>run_vocabulary_too_small</source><translation>にはバイト値ごとに 1 つのトークンが必要です</translation></message>
    <message><source>run_use_vocabulary</source><translation>語彙数を %1 以上にしてください。</translation></message>
    <message><source>run_nccl_needs_gpus</source><translation>には GPU が必要です</translation></message>
    <message><source>worker_cannot_run</source><translation>は計画できますが、実行はできません</translation></message>
    <message><source>worker_cannot_relax</source><translation>計画はできますが、実行はできません: ワーカーには圧縮、ローカルステップ、パラメータサーバー、非同期パイプラインがありません</translation></message>
    <message><source>worker_remove_that_key</source><translation>そのキーを削除してください。</translation></message>
    <message><source>worker_cannot_train</source><translation>は計画できますが、実行はできません: ワーカーは次のものを学習できません: %1</translation></message>
    <message><source>worker_estimate_instead</source><translation>予測を使うか、それを含まない同規模のモデルを実行してください。</translation></message>
    <message><source>worker_lacks_cross_attention</source><translation>エンコーダー・デコーダー</translation></message>
    <message><source>worker_lacks_latent_attention</source><translation>潜在アテンション</translation></message>
    <message><source>worker_lacks_chunked_attention</source><translation>チャンク単位のアテンション</translation></message>
    <message><source>worker_lacks_sliding_window</source><translation>系列より短いスライディングウィンドウ</translation></message>
    <message><source>worker_lacks_alibi</source><translation>ALiBi、または位置情報のないアテンション</translation></message>
    <message><source>worker_lacks_odd_rotary</source><translation>奇数次元のヘッドでの回転位置埋め込み</translation></message>
    <message><source>worker_lacks_gated_attention</source><translation>ゲート付きアテンション</translation></message>
    <message><source>worker_lacks_sinks</source><translation>アテンションシンク</translation></message>
    <message><source>worker_lacks_attention_softcap</source><translation>アテンションのソフトキャップ</translation></message>
    <message><source>worker_lacks_qk_norm_across_heads</source><translation>ヘッドをまたぐクエリとキーの正規化</translation></message>
    <message><source>worker_lacks_unscaled_qk_norm</source><translation>スケールのないクエリとキーの正規化</translation></message>
    <message><source>worker_lacks_other_gates</source><translation>ReLU または GELU のゲート</translation></message>
    <message><source>worker_lacks_latent_experts</source><translation>潜在エキスパート</translation></message>
    <message><source>worker_lacks_shared_gate</source><translation>共有エキスパートのゲート</translation></message>
    <message><source>worker_lacks_router_bias</source><translation>バイアス付きのルーター</translation></message>
    <message><source>worker_lacks_position_biases</source><translation>相対位置バイアス</translation></message>
    <message><source>worker_lacks_narrow_embedding</source><translation>層より幅の狭い埋め込み</translation></message>
    <message><source>worker_lacks_logit_softcap</source><translation>ロジットのソフトキャップ</translation></message>
    <message><source>worker_lacks_patches</source><translation>画像の Transformer</translation></message>
    <message><source>worker_lacks_tower</source><translation>ビジョンタワー</translation></message>
    <message><source>worker_lacks_mamba</source><translation>Mamba 層</translation></message>
    <message><source>worker_lacks_delta_net</source><translation>ゲート付き DeltaNet 層</translation></message>
    <message><source>worker_lacks_pyramid</source><translation>検出器の特徴ピラミッド</translation></message>
    <message><source>worker_not_at_path</source><translation>MESHPLAN_WORKER が指す %1 にワーカーがありません。</translation></message>
    <message><source>worker_not_installed</source><translation>ワーカーがありません。meshplan-worker をインストールするか、`make build` でビルドするか、MESHPLAN_WORKER を設定してください。</translation></message>
    <message><source>worker_exited</source><translation>ランク %1 が終了コード %2 で終了しました</translation></message>
    <message><source>worker_died</source><translation>ランク %1 がシグナル %2 (%3) で終了しました</translation></message>
    <message><source>worker_maybe_out_of_memory</source><translation>%1。ホストメモリが尽きたときにも、カーネルはこのようにプロセスを終了させます</translation></message>
    <message><source>worker_silent</source><translation>ランク %1 が %2 のあいだ応答しませんでした</translation></message>
    <message><source>run_was_cancelled</source><translation>キャンセルされました</translation></message>
    <message><source>run_was_interrupted</source><translation>実行が中断されました (%1)</translation></message>
    <message><source>probe_launches</source><translation>カーネル起動</translation></message>
    <message><source>probe_products</source><translation>%1 の行列積</translation></message>
    <message><source>probe_skinny_products</source><translation>%1 の細長い行列積</translation></message>
    <message><source>probe_attention_forward</source><translation>%1 アテンションの順伝播</translation></message>
    <message><source>probe_attention_backward</source><translation>%1 アテンションの逆伝播</translation></message>
    <message><source>probe_memory_traffic</source><translation>メモリ転送</translation></message>
    <message><source>probe_adamw</source><translation>AdamW</translation></message>
    <message><source>probe_host_copies</source><translation>ホストとのコピー</translation></message>
    <message><source>probe_inside_node</source><translation>ノード内の %1</translation></message>
    <message><source>probe_between_nodes</source><translation>ノード間の %1</translation></message>
    <message><source>probe_failed</source><translation>%1。そのため、プロファイルは書き出しません。</translation></message>
    <!-- base/messages/stack.yaml -->
    <message><source>help_attention</source><translation>アテンションのカーネル</translation></message>
    <message><source>help_fused_loss</source><translation>fp32 のロジット全体を保持しません</translation></message>
    <message><source>help_fused_kernels</source><translation>torch.compile、Liger、Transformer Engine、Apex など</translation></message>
    <message><source>help_overlap</source><translation>通信を計算と重ねます</translation></message>
    <message><source>help_reduce_dtype</source><translation>勾配を集約するときのデータ型</translation></message>
    <message><source>help_loading</source><translation>読み込み中にモデル全体を保持するプロセス</translation></message>
</context>
</TS>
