# Python that gives a data file's rows the columns that TRL knows.
conditions:
  renames_columns: data_form=text,chat,sharegpt,answers,pairs,chat-pairs,prompts
  joins_prompt: prompt_column input_column
  has_turns: data_form=chat,sharegpt
  has_two_answers: data_form=pairs,chat-pairs
partials:
  usual_row: |-
    def turns(cell: Any) -> Any:
        """A CSV file holds messages as JSON, and ShareGPT has other words for them."""
        roles = {"human": "user", "gpt": "assistant"}
        return [
            turn if "role" in turn else {"role": roles.get(turn["from"], turn["from"]), "content": turn["value"]}
            for turn in (json.loads(cell) if isinstance(cell, str) else cell)
        ]


    def usual_row(row: dict[str, Any]) -> dict[str, Any]:
        usual = {}
        {{#data_form.text}}usual["{{#generates}}prompt{{/generates}}{{^generates}}text{{/generates}}"] = row[{{text_column}}]{{/data_form.text}}
        {{#has_turns}}usual["{{#generates}}prompt{{/generates}}{{^generates}}messages{{/generates}}"] = turns(row[{{text_column}}]){{/has_turns}}
        {{#prompt_column}}usual["prompt"] = row[{{prompt_column}}]{{/prompt_column}}
        {{#joins_prompt}}usual["prompt"] += f"\n\n{more}" if (more := row[{{input_column}}]) else ""{{/joins_prompt}}
        {{#data_form.answers}}usual["completion"] = row[{{answer_column}}]{{/data_form.answers}}
        {{#has_two_answers}}usual["chosen"], usual["rejected"] = row[{{chosen_column}}], row[{{rejected_column}}]{{/has_two_answers}}
        return usual
