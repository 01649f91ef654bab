{{ config(materialized='table') }}
select cents / 0 as share from {{ source('till', 'orders') }}
